import { present } from '../collections';
import { Sql } from '../database/sql';

export type Chore = 'attempts' | 'audit' | 'full-audit' | 'purge' | 'shard-keys';

/** Returns whether nobody else had it. */
export async function takeChore(sql: Sql, name: Chore, forMs: number): Promise<boolean> {
  const statement =
    'UPDATE chores SET takenUntil = ? WHERE name = ? AND (takenUntil IS NULL OR takenUntil < ?)';
  return (await sql.run(statement, [new Date(sql.now.getTime() + forMs), name, sql.now])) > 0;
}

export async function leaveChore(sql: Sql, name: Chore): Promise<void> {
  await sql.run('UPDATE chores SET takenUntil = NULL WHERE name = ?', [name]);
}

/** The id that it has got to. */
export async function positionOfChore(sql: Sql, name: Chore): Promise<string> {
  const [chore] = await sql.rows<{ position: string }>('SELECT position FROM chores WHERE name = ?', [name]);
  return present(chore).position;
}

export async function advanceChore(sql: Sql, name: Chore, position: string): Promise<void> {
  await sql.run('UPDATE chores SET position = GREATEST(position, ?) WHERE name = ?', [position, name]);
}
