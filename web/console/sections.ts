import type { FunctionComponent } from 'preact';
import { t, word } from '../common/language';
import { AuditPage } from './audit/audit-page';
import type { Search } from './forms/filters';
import { ActionsPage } from './log/actions-page';
import { MoneyPage } from './money/money-page';
import { OrderPage } from './orders/order-page';
import { OrdersPage } from './orders/orders-page';
import { OverviewPage } from './overview/overview-page';
import { PacketPage } from './packets/packet-page';
import { PacketsPage } from './packets/packets-page';
import { PayoutPage, PayoutsPage } from './payouts/payouts-page';
import { PromotionPage } from './promotions/promotion-page';
import { PromotionsPage } from './promotions/promotions-page';
import { ProvidersPage } from './providers/providers-page';
import { RainPage } from './rains/rain-page';
import { RainsPage } from './rains/rains-page';
import { RefundPage } from './refunds/refund-page';
import { RefundsPage } from './refunds/refunds-page';
import { type AdminRoute, may } from './rights';
import { SalePage } from './sales/sale-page';
import { SalesPage } from './sales/sales-page';
import { operator } from './session';
import { SpreadsheetsPage } from './spreadsheets/spreadsheets-page';
import { TopUpPage, TopUpsPage } from './top-ups/top-ups-page';
import { UsersPage } from './users/users-page';

/** `#/sales` shows a section's `Page`, and `#/sales/<id>` its `Detail`. */
export interface Section {
  name: string;
  label: string;
  Page: FunctionComponent<{ search: Search }>;
  Detail?: FunctionComponent<{ id: string }>;
  /** A token sees the section if it may call any of these. */
  needs: AdminRoute[];
}

export const SECTIONS: [Section, ...Section[]] = [
  { name: 'overview', label: t('Overview'), Page: OverviewPage, needs: ['GET activity'] },
  { name: 'sales', label: t('Sales'), Page: SalesPage, Detail: SalePage, needs: ['GET sales'] },
  {
    name: 'promotions',
    label: t('Promotions'),
    Page: PromotionsPage,
    Detail: PromotionPage,
    needs: ['GET promotions'],
  },
  { name: 'packets', label: t('Red packets'), Page: PacketsPage, Detail: PacketPage, needs: ['GET packets'] },
  { name: 'rains', label: t('Rains'), Page: RainsPage, Detail: RainPage, needs: ['GET rains'] },
  { name: 'orders', label: t('Orders'), Page: OrdersPage, Detail: OrderPage, needs: ['GET orders'] },
  { name: 'refunds', label: t('Refunds'), Page: RefundsPage, Detail: RefundPage, needs: ['GET refunds'] },
  { name: 'topups', label: word('top-ups'), Page: TopUpsPage, Detail: TopUpPage, needs: ['GET top-ups'] },
  { name: 'payouts', label: word('payouts'), Page: PayoutsPage, Detail: PayoutPage, needs: ['GET payouts'] },
  { name: 'money', label: t('Money'), Page: MoneyPage, needs: ['GET money'] },
  { name: 'providers', label: t('Providers'), Page: ProvidersPage, needs: ['GET providers'] },
  { name: 'users', label: t('Users'), Page: UsersPage, needs: ['GET wallets/{userId}'] },
  {
    name: 'spreadsheets',
    label: t('Spreadsheets'),
    Page: SpreadsheetsPage,
    needs: ['POST sales/imports', 'GET exports/{report}'],
  },
  { name: 'audit', label: t('Audit'), Page: AuditPage, needs: ['GET audit'] },
  { name: 'actions', label: t('Action log'), Page: ActionsPage, needs: ['GET actions'] },
];

/** Where a role's work begins, if not at the overview. */
const FIRST_SECTIONS: Record<string, string> = { support: 'users', finance: 'refunds' };

export const isOpen = ({ needs }: Section): boolean => needs.some(may);

export function firstSection(): Section {
  const name = FIRST_SECTIONS[operator.roles[0] ?? ''];
  return SECTIONS.find((section) => section.name === name) ?? SECTIONS[0];
}
