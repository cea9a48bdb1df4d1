import { eventually, inSeconds, rush } from '../support';
import { decided } from '../support/tries';

const path = ({ roomId }) => `/v1/rooms/${roomId}/places`;

export const join = (user, sale, body?) => decided(() => user.post(path(sale), body));
export const leave = (user, sale) => decided(() => user.delete(`${path(sale)}/me`));
export const placeOf = async (user, sale) => (await decided(() => user.get(`${path(sale)}/me`))).body;

export const untilPlace = (user, sale, fields) =>
  eventually(async () => {
    const place = await placeOf(user, sale);
    expect(place).toMatchObject(fields);
    return place;
  });

export const passOf = async (user, sale) => (await untilPlace(user, sale, { status: 'called' })).pass;

/** The steps in the life of a waiting room. */
export function roomStepsOf(qiang) {
  const steps = {
    createRoom: ({ room = {}, ...fields } = {}) =>
      qiang.createSale({ waitingRoom: { rate: 1_000, ...room }, ...fields }),
    edit: (sale, fields) => qiang.admin.patch(`/v1/admin/sales/${sale.id}`, fields),
    start: (sale) => steps.edit(sale, { startsAt: inSeconds(0) }),

    /** New users, who join one after the other. */
    async lineUp(sale, count) {
      const users = Array.from({ length: count }, () => qiang.user());
      for (const user of users) expect((await join(user, sale)).status).toBe(201);
      return users;
    },

    statusesOf: (users, sale) =>
      rush(users.length, async (index) => (await placeOf(users[index], sale)).status),
    untilStatuses: (users, sale, statuses) =>
      eventually(async () => expect(await steps.statusesOf(users, sale)).toEqual(statuses)),

    untilRoom: (sale, fields) =>
      eventually(async () => {
        const { body } = await qiang.admin.get(`/v1/admin/rooms/${sale.roomId}`);
        expect(body).toMatchObject(fields);
        return body;
      }),

    /** Moves the passes' clock past every pass that is out, which spares a test the wait. */
    lapsePasses: ({ roomId }) => qiang.sql('UPDATE rooms SET clockMs = busyUntilMs WHERE id = ?', [roomId]),
  };
  return steps;
}
