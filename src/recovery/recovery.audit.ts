import { type Audit, equal, newIn } from '../platform';

const RULES = [
  equal(
    'decided_stray_is_pursued',
    's.id',
    '1',
    '(SELECT COUNT(*) FROM provider_tasks t WHERE t.ownerId = s.id AND t.id = s.id)',
    `strays s WHERE s.status IN ('refunding', 'reinstating') AND @only(s.id)`,
  ),
  equal(
    'refunded_stray_was_paid_back',
    'id',
    '1',
    'attempt > 0 OR refundedAmount = amount',
    `strays WHERE status = 'refunded' AND @only(id)`,
  ),
];

/** What is reinstated is audited as any other order, top-up or payout. */
export const STRAY_AUDIT: Audit = {
  kind: 'stray',
  rules: RULES,
  ids: [['strays', 'id']],
  growing: ['strays'],
  changed: [`SELECT id FROM ${newIn('strays')}`],
};
