import { type Gauges, sum } from '../platform';
import { RoomsRepository } from './rooms.repository';

/** Every room whose sales have not ended. */
const END_OF_TIME = new Date('2200-01-01T00:00:00Z');

export const ROOM_GAUGES: Gauges<RoomsRepository> = {
  help: {
    room_waiting: 'People who wait in a room whose sales have not ended.',
    room_passes: 'People who were called and have yet to use their pass.',
  },
  from: RoomsRepository,
  async read(repository, database) {
    const rooms = await database.session((sql) => repository.busy(sql, END_OF_TIME));
    return {
      room_waiting: sum(rooms, ({ waitingCount }) => waitingCount),
      room_passes: sum(rooms, ({ passCount }) => passCount),
    };
  },
};
