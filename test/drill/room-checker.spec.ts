import { checkRooms, PlacesTold } from '../../drill/checker/rooms';

const place = (userId, calledAt) => ({ saleId: 'room', userId, state: 'called', calledAt });
const told = (user, rank, status = 200) => ({
  ...{ op: 'poll-place', subject: 'room', user, status, body: status === 200 ? { rank } : undefined },
  ...{ sentAt: status === 200 ? 1 : 5, answeredAt: 2 },
});

const TRUTH = {
  exchanges: [told('ann', null), told('ann', 1), told('bob', 2)],
  places: [place('ann', 1_000), place('bob', 2_000)],
  orders: [{ id: 'o1', userId: 'bob', createdAt: 2_500 }],
};

function findingsOf({ exchanges, places, orders }) {
  const [heard, findings] = [new PlacesTold(), []];
  for (const exchange of exchanges) heard.hear(exchange);
  const tables = {
    sales: [{ id: 'room', roomId: 'room' }],
    placesOfRoom: () => places,
    ordersOfSale: () => orders,
  };
  checkRooms({ tables, told: { places: heard }, must: (holds, text) => holds || findings.push(text) });
  return findings;
}

it.each([
  ['nothing in a true history', {}, undefined],
  [
    'nothing in a second place at the back',
    {
      exchanges: [...TRUTH.exchanges, told('ann', 3)],
      places: [...TRUTH.places, { ...place('ann', 5_000), rejoins: 1, number: 3 }],
    },
    undefined,
  ],
  ['a lost place', { places: TRUTH.places.slice(1) }, 'ann lost their place'],
  [
    'a place that was denied',
    { exchanges: [...TRUTH.exchanges, told('ann', 1, 404)] },
    'ann lost their place',
  ],
  ['a rank that changed', { exchanges: [...TRUTH.exchanges, told('bob', 3)] }, 'the ranks 2,3'],
  ['one rank for two', { exchanges: [told('ann', 1), told('bob', 1)] }, 'rank 1 out of turn'],
  ['a call out of turn', { places: [place('ann', 3_000), place('bob', 2_000)] }, 'rank 2 out of turn'],
  [
    'an order before its call',
    { orders: [{ id: 'o2', userId: 'bob', createdAt: 1_500 }] },
    'o2 was bought out',
  ],
  ["an outsider's order", { orders: [{ id: 'o3', userId: 'eve', createdAt: 9_000 }] }, 'o3 was bought out'],
])("the drill's check of rooms finds %s", (_, change, finding) => {
  expect(findingsOf({ ...TRUTH, ...change })).toEqual(finding ? [expect.stringContaining(finding)] : []);
});
