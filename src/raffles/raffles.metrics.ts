import type { Gauges } from '../platform';
import { RafflesRepository } from './raffles.repository';

export const RAFFLE_GAUGES: Gauges<RafflesRepository> = {
  help: { draw_wait_seconds: 'How long ago the first raffle closed that is not drawn yet.' },
  from: RafflesRepository,
  read: (raffles, database) =>
    database.session(async (sql) => ({ draw_wait_seconds: (await raffles.longestWaitMs(sql)) / 1_000 })),
};
