import { AUDITED_PAYMENTS } from '../orders';
import { type Audit, equal } from '../platform';

const RULES = [
  equal(
    'open_dispute_is_watched',
    'p.id',
    '1',
    '(SELECT COUNT(*) FROM provider_tasks t WHERE t.ownerId = o.saleId AND t.id = o.id)',
    `${AUDITED_PAYMENTS} AND p.disputeStatus = 'open'`,
  ),
  equal(
    'outside_refund_is_completed',
    'r.id',
    '1',
    `r.status = 'completed' AND r.reference IS NOT NULL`,
    'refunds r WHERE r.outsideAt IS NOT NULL AND @only(r.subjectId)',
  ),
];

/** What providers have told Qiang of disputes, and of refunds that were made there. */
export const PROVIDER_NEWS_AUDIT: Audit = { kind: 'sale', rules: RULES };
