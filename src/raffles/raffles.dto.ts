import { isSolution } from '../access';
import { is, type Metadata, Nullable, Optional, PageQuery } from '../platform';

export class TicketDto {
  /** Carried on to the order, if the ticket gets an offer. */
  @Nullable(is.metadata)
  metadata?: Metadata | null;

  /** A solved challenge, as ALTCHA's payload. */
  @Nullable(isSolution)
  solution?: string | null;
}

export class TicketsQuery extends PageQuery {
  /** Only this user's last ticket, even if it was withdrawn before the close. */
  @Optional(is.userId)
  userId?: string;
}
