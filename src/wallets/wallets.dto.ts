import { is, Nullable, Required } from '../platform';

export class TransferDto {
  @Required(is.money)
  amount!: number;

  /** The host's own name for this payment. */
  @Nullable(is.text(255))
  reference?: string | null;
}
