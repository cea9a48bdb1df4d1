import type { DataSource } from 'typeorm';
import { distinct } from '../collections';
import { SetupError } from '../config/settings';
import { dialectOf, Vitess } from './dialect';

/** It is slow, so that two overlap. */
const READ = 'SELECT UUID() AS id, SLEEP(0.2) FROM DUAL';

/** Each read asks Vitess not to consolidate it, but in a comment, which a proxy may drop. */
export async function proveFreshReads(source: DataSource): Promise<void> {
  const dialect = dialectOf(source);
  if (!(dialect instanceof Vitess)) return;
  const runners = [source.createQueryRunner(), source.createQueryRunner()];
  const askBoth = (statement: string) =>
    Promise.all(runners.map((runner) => runner.query(statement) as Promise<{ id: string }[]>));
  const [before, after] = dialect.only(`${dialect.keyspace}[-]`);
  try {
    await askBoth(before.join(';'));
    const ids = (await askBoth(dialect.expand(READ))).flat().map(({ id }) => id);
    if (distinct(ids).length < ids.length)
      throw new SetupError(
        'Vitess gave two reads one result though Qiang asked it not to, so a process could miss its own writes. ' +
          'Start every vttablet with --enable-consolidator=false, or have the proxy before vtgate keep comments.',
      );
  } finally {
    await Promise.all(runners.map((runner) => runner.query(after.join(';')).finally(() => runner.release())));
  }
}
