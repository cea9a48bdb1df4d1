import { isAlias, refuse, type Result, type Sql } from '../platform';

export type Source = { rainId: string } | { packetId: string };

/** The user to whom the source's winnings would go back. */
export async function senderOf(sql: Sql, source: Source): Promise<Result<string>> {
  const [row] = await sql.rows<{ senderId: string; madeBy?: string; toppedUp?: number | null }>(
    'rainId' in source
      ? 'SELECT senderId FROM rains WHERE id = ?'
      : 'SELECT senderId, madeBy, toppedUp FROM packets WHERE id = ?',
    Object.values(source),
  );
  if (!row) return refuse('not_found');
  if (row.madeBy === 'user' && !row.toppedUp)
    return refuse('invalid_state', "A user's packet cannot be taken back, unless it was topped up.");
  return isAlias(row.senderId) ? refuse('invalid_state', 'The sender has been erased.') : row.senderId;
}
