import { is, Nullable, Optional, Required } from '../platform';
import { isOptionCode } from '../seckill';

/** Spaces around each part are dropped, and an optional part that is empty is stored as `null`. */
export class AddressDto {
  @Required(is.trimmed(100))
  name!: string;

  @Required(is.trimmed(40))
  phone!: string;

  @Required(is.trimmed(200))
  line1!: string;

  @Nullable(is.trimmed(200, 0))
  line2?: string | null;

  @Required(is.trimmed(100))
  city!: string;

  /** The province or the state. */
  @Nullable(is.trimmed(100, 0))
  region?: string | null;

  @Nullable(is.trimmed(20, 0))
  postalCode?: string | null;

  /** Its ISO 3166-1 code. */
  @Required(is.country)
  country!: string;
}

export class ChooseDeliveryDto {
  /** The `code` of one of the sale's options. */
  @Required(isOptionCode)
  option!: string;

  /** Required if the option `needsAddress`. */
  @Nullable(is.object(AddressDto))
  address?: AddressDto | null;
}

/** A field that is left out stays. */
export class CorrectDeliveryDto {
  /** It cannot change once the order is paid. */
  @Optional(isOptionCode)
  option?: string;

  @Optional(is.object(AddressDto))
  address?: AddressDto;
}
