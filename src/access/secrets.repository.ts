import { present, type Sql } from '../platform';

/** A migration generates each, so that every process has the same with no setting. */
export async function readSecret(sql: Sql, name: 'challenge' | 'rehearsal'): Promise<string> {
  return present((await sql.values('SELECT secret FROM secrets WHERE name = ?', [name]))[0]);
}
