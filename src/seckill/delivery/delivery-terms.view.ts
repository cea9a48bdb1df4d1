export class DeliveryOptionView {
  code!: string;
  title!: string;
  /** For a whole order. */
  fee!: number;
  needsAddress!: boolean;
  /** `null` if it delivers anywhere. */
  countries!: string[] | null;
}

export class DeliveryTermsView {
  options!: DeliveryOptionView[];
  /** Whether an order can be paid only once the host has approved its delivery. */
  needsApproval!: boolean;
}
