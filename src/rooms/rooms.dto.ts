import { isSolution } from '../access';
import { is, Nullable, NumberedPageQuery, Optional } from '../platform';

export class PlaceDto {
  /** A solved challenge, as ALTCHA's payload. */
  @Nullable(isSolution)
  solution?: string | null;
}

export class PlacesQuery extends NumberedPageQuery {
  /** Only this user's last place, whether or not its turn has come. */
  @Optional(is.userId)
  userId?: string;
}
