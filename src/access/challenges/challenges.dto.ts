import { is, Nullable } from '../../platform';

/** The rule for the field in which a claim or a purchase carries its solved challenge. */
export const isSolution = is.text(2_000);

/** Exactly one is required. */
export class ChallengeDto {
  @Nullable(is.id)
  packetId?: string | null;

  @Nullable(is.id)
  saleId?: string | null;

  @Nullable(is.id)
  roomId?: string | null;
}
