import { is, Optional, Required } from '../../platform';

const MAX_OPTIONS = 20;
const MAX_COUNTRIES = 250;

export const isOptionCode = is.text(64);

export class DeliveryOptionDto {
  /** Your own name for it, which no other option has. */
  @Required(isOptionCode)
  code!: string;

  @Required(is.text(200))
  title!: string;

  /** For a whole order, in minor units. It may be 0. */
  @Required(is.price)
  fee!: number;

  /** `true` by default. */
  @Optional(is.boolean)
  needsAddress?: boolean;

  /** The only countries that it delivers to, as ISO 3166-1 codes. By default it delivers anywhere. */
  @Optional({ ...is.listOf(is.country, MAX_COUNTRIES), code: 'not_a_country' })
  countries?: string[];
}

export class DeliveryTermsDto {
  @Required(is.listOf(is.object(DeliveryOptionDto), MAX_OPTIONS))
  options!: DeliveryOptionDto[];

  /** Whether an order can be paid only once the host has approved its delivery. */
  @Optional(is.boolean)
  needsApproval?: boolean;
}
