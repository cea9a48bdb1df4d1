import type { PlannedSale } from './plan';
import { salePlanView, type SalePlanView } from './spreadsheets.view';

/** What a sheet said of a sale, as it comes back from JSON. */
export type StoredPlan = Record<keyof SalePlanView, unknown> & {
  startsAt: string;
  releases: { at: string; quantity: number }[];
};

/** The fields that the first release's plans lack, with their defaults. A stored plan leaves such a default out. */
const LATER_FIELDS: Record<string, unknown> = {
  paymentGraceSeconds: 0,
  group: null,
  earlyAccess: null,
  raffle: null,
  waitingList: false,
};

/** A plan is stored with a limit of `null` if its sale follows a promotion's. */
export function planText({ stock }: PlannedSale, followsLimit: boolean): string {
  const fields = Object.entries({
    ...salePlanView(stock),
    ...(followsLimit && { perUserLimit: null }),
  }).filter(([name, value]) => value !== LATER_FIELDS[name]);
  return JSON.stringify(Object.fromEntries(fields));
}

/** The ways in which an earlier import may have stored this plan. */
export function planTexts(planned: PlannedSale): string[] {
  return (planned.dto.perUserLimit ? [false] : [false, true]).map((follows) => planText(planned, follows));
}

export const readPlan = (text: string): StoredPlan => ({
  ...LATER_FIELDS,
  ...(JSON.parse(text) as StoredPlan),
});
