import { withOrder } from '../orders';
import { type Audit, balancedAcrossShards, newIn, pair } from '../platform';
import { WALLET_ENTRIES } from '../wallets';

const BUYER_PAID = balancedAcrossShards(
  'buyer_paid_for_order',
  [
    pair('o.id', 'o.userId'),
    'p.amount - o.refundedAmount',
    `orders o JOIN payments p ON p.orderId = o.id @sharded(AND p.saleId = o.saleId) WHERE p.provider = 'wallet' AND @among(o.id)`,
  ],
  [pair('orderId', 'holder'), '-amount', `${WALLET_ENTRIES} AND orderId IS NOT NULL AND @among(orderId)`],
  { among: 'SELECT id FROM orders WHERE saleId IN (?)' },
);

export const PAYMENT_AUDIT: Audit = {
  kind: 'sale',
  rules: [BUYER_PAID],
  paidFor: ['orders', 'orderId'],
  growing: ['payments'],
  changed: [`SELECT o.saleId FROM ${newIn('payments', withOrder('t', 'saleId'))}`],
};
