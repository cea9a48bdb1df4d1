import { fromJsonText, invalid, type Refusal } from '../../platform';
import type { DeliveryTermsDto } from './delivery-terms.dto';
import type { DeliveryTermsView } from './delivery-terms.view';

/** Every batch of purchases reads them with the sale's row, and a promotion's view has them once for each sale. */
const MAX_BYTES = 8_192;

/** The terms as a sale or a promotion stores them. Equal terms have equal text. */
export function deliveryText(dto: DeliveryTermsDto | null | undefined): string | null {
  if (!dto) return null;
  const options = dto.options.map(({ code, title, fee, needsAddress = true, countries = null }) => {
    return { code, title, fee, needsAddress, countries };
  });
  return JSON.stringify({ options, needsApproval: dto.needsApproval ?? false } satisfies DeliveryTermsView);
}

export function deliveryTermsOf({ delivery }: { delivery: string | null }): DeliveryTermsView | null {
  return fromJsonText<DeliveryTermsView>(delivery);
}

export function flawInDelivery(dto: DeliveryTermsDto | null | undefined): Refusal | undefined {
  const codes = dto?.options.map(({ code }) => code) ?? [];
  const repeated = codes.findIndex((code, index) => codes.indexOf(code) < index);
  if (repeated >= 0)
    return invalid(
      `delivery.options.${repeated}.code`,
      'repeated_code',
      'must not be that of another option',
    );
  if (Buffer.byteLength(deliveryText(dto) ?? '') > MAX_BYTES)
    return invalid('delivery', 'too_many_bytes', `must take at most ${MAX_BYTES} bytes as JSON`, {
      maximum: MAX_BYTES,
    });
  return undefined;
}
