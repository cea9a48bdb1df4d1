import { is, Nullable, Optional } from '../../platform';

/** The rule for the field in which a claim or a purchase carries its solved challenge. */
export const isSolution = is.text(2_000);

/** Exactly one of the ids is required. */
export class ChallengeDto {
  @Nullable(is.id)
  packetId?: string | null;

  @Nullable(is.id)
  saleId?: string | null;

  @Nullable(is.id)
  roomId?: string | null;

  @Nullable(is.id)
  rainId?: string | null;

  /** Required with `rainId`. One solution serves all the user's taps in that round. */
  @Optional(is.integer(1, 100))
  round?: number;
}
