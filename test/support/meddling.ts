import { inAllLanes, isDrained } from './gates';
import { eventually } from './helpers';

const HOLD_MS = 60_000;

/** Ways to stop work half-way, so that a test decides the order of a race. */
export function meddlingWith(qiang) {
  async function keysOf({ id }) {
    const [state] = await qiang.redis.keys(`${qiang.keyPrefix}:*:${id}:state`);
    const partition = state.slice(0, state.indexOf('}') + 1);
    return { state, journal: `${partition}:journal`, consumer: `${partition}:consumer` };
  }

  const untilDrained = (journal) => eventually(() => isDrained(qiang.redis, journal));

  return {
    keysOf,

    /** Keeps consumers from the subject's journal, by taking their lock, while `act` runs with its keys. */
    async withJournalHeld(subject, act) {
      const keys = await keysOf(subject);
      for (const key of inAllLanes(keys.consumer)) await qiang.redis.set(key, 'test', 'PX', HOLD_MS);
      try {
        return await act(keys);
      } finally {
        await qiang.redis.del(inAllLanes(keys.consumer));
        await untilDrained(keys.journal);
      }
    },

    async entriesIn(journal) {
      const lanes = await Promise.all(inAllLanes(journal).map((key) => qiang.redis.xrange(key, '-', '+')));
      return lanes.flat().flatMap(([, fields]) => {
        const { entries, ...subject } = JSON.parse(fields[1]);
        return entries.map((entry) => ({ ...entry, ...subject }));
      });
    },

    /** Puts entries into the subject's journal, and waits until they are settled. */
    async replay(subject, entries) {
      const { journal } = await keysOf(subject);
      for (const entry of entries) await qiang.redis.xadd(journal, '*', 'entry', JSON.stringify(entry));
      await untilDrained(journal);
    },

    whileHolding,

    /** Locks a row with `statement`, starts each request once the last waits for that row, then commits. */
    async queueBehind(statement, id, ...requests) {
      const answers = [];
      await whileHolding(statement, id, async () => {
        for (const request of requests) {
          answers.push(request());
          await eventually(async () => (await waitersFor(id)) >= answers.length, { intervalMs: 10 });
        }
      });
      return Promise.all(answers);
    },
  };

  /** Locks a row with `statement` while `act` runs, then commits. */
  async function whileHolding(statement, id, act) {
    const connection = await qiang.pool.getConnection();
    try {
      await connection.query('START TRANSACTION');
      await connection.query(statement, [id]);
      return await act();
    } finally {
      await connection.query('COMMIT');
      connection.release();
    }
  }

  async function waitersFor(id) {
    const rows = await qiang.sqlOnEach(
      'SELECT id FROM information_schema.processlist WHERE id <> CONNECTION_ID() AND info LIKE ?',
      [`%${id}%FOR UPDATE%`],
    );
    return rows.length;
  }
}
