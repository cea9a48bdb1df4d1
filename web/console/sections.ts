import type { FunctionComponent } from 'preact';
import { t, word } from '../common/language';
import { AuditPage } from './audit/audit-page';
import type { Search } from './forms/filters';
import { ActionsPage } from './log/actions-page';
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
import { SalePage } from './sales/sale-page';
import { SalesPage } from './sales/sales-page';
import { SpreadsheetsPage } from './spreadsheets/spreadsheets-page';
import { TopUpPage, TopUpsPage } from './top-ups/top-ups-page';
import { UsersPage } from './users/users-page';

/** `#/sales` shows a section's `Page`, and `#/sales/<id>` its `Detail`. */
export interface Section {
  name: string;
  label: string;
  Page: FunctionComponent<{ search: Search }>;
  Detail?: FunctionComponent<{ id: string }>;
}

export const SECTIONS: [Section, ...Section[]] = [
  { name: 'overview', label: t('Overview'), Page: OverviewPage },
  { name: 'sales', label: t('Sales'), Page: SalesPage, Detail: SalePage },
  { name: 'promotions', label: t('Promotions'), Page: PromotionsPage, Detail: PromotionPage },
  { name: 'packets', label: t('Red packets'), Page: PacketsPage, Detail: PacketPage },
  { name: 'rains', label: t('Rains'), Page: RainsPage, Detail: RainPage },
  { name: 'orders', label: t('Orders'), Page: OrdersPage, Detail: OrderPage },
  { name: 'refunds', label: t('Refunds'), Page: RefundsPage, Detail: RefundPage },
  { name: 'topups', label: word('top-ups'), Page: TopUpsPage, Detail: TopUpPage },
  { name: 'payouts', label: word('payouts'), Page: PayoutsPage, Detail: PayoutPage },
  { name: 'providers', label: t('Providers'), Page: ProvidersPage },
  { name: 'users', label: t('Users'), Page: UsersPage },
  { name: 'spreadsheets', label: t('Spreadsheets'), Page: SpreadsheetsPage },
  { name: 'audit', label: t('Audit'), Page: AuditPage },
  { name: 'actions', label: t('Action log'), Page: ActionsPage },
];
