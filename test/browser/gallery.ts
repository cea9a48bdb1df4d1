import { eventually, inSeconds, unique } from '../support';

export const MARKUP = '<img src=x onerror=alert(1)><b>&amp;';
export const ADDRESS = {
  name: MARKUP,
  phone: '138 0000 0000',
  line1: '1 West Lake Road',
  city: 'Hangzhou',
  country: 'CN',
};
export const DELIVERY = {
  options: [
    { code: 'post', title: 'By post', fee: 1200, countries: ['CN', 'SG'] },
    { code: 'counter', title: 'At the counter', fee: 0, needsAddress: false },
  ],
};

export async function createPacket(stage, fields = {}) {
  await stage.post('wallets/brand/deposits', { amount: 8_888 });
  return stage.post('packets', {
    senderId: 'brand',
    amount: 8_888,
    count: 8,
    greeting: 'Happy New Year',
    ...fields,
  });
}

/** Every tap is lucky. A round is `[from, until]`, in seconds from now. */
export async function createRain(stage, [from, until], fields = {}) {
  await stage.post('wallets/brand/deposits', { amount: 88_800 });
  const round = { startsAt: inSeconds(from), endsAt: inSeconds(until), amount: 88_800, count: 100 };
  const prizes = [{ code: 'tea', title: 'Free tea', count: 20 }];
  const terms = { title: 'Midnight rain', tapsPerRound: 30, winsPerUser: 20, odds: 1, pace: 'none' };
  return stage.post('rains', { senderId: 'brand', ...terms, rounds: [{ ...round, prizes }], ...fields });
}

/** Each state in which a page can find an element: `[name, the text that shows it, markup]`, all for one user. */
export async function gallery(stage, host, userId) {
  const user = stage.user(userId);
  const create = (fields) =>
    stage.createSale({ title: 'Yixing clay teapot', price: 1_990, listPrice: 5_900, ...fields });
  const element = (kind, { id }, more = 'token-url="/token"') =>
    `<qiang-${kind} ${kind}-id="${id}" ${more}></qiang-${kind}>`;
  const sale = async (fields = {}, then = async (_sale) => {}) => {
    const made = await create(fields);
    await then(made);
    return element('sale', made);
  };
  const order = (fields, then = async (_id) => {}) =>
    sale(fields, async (made) => then(await stage.order(made, userId)));
  const deliver = (id) => user.put(`/v1/orders/${id}/delivery`, { option: 'post', address: ADDRESS });
  const pay = (id) => user.post(`/v1/orders/${id}/pay`);
  const runOut = (id) => stage.sql('UPDATE orders SET payBy = UTC_TIMESTAMP() WHERE id = ?', [id]);
  const sellOut = (made) => stage.order(made, unique('other'));
  const take = ({ id }) => user.post(`/v1/sales/${id}/tickets`);
  const join = ({ roomId }, who = user) => who.post(`/v1/rooms/${roomId}/places`);
  const packet = async (fields = {}, then = async (_id) => {}) => {
    const made = await createPacket(stage, fields);
    await then(made.id);
    return element('packet', made, 'token-url="/token" sender-name="Grandma"');
  };
  const rain = async (round, then = async (_id) => {}) => {
    const made = await createRain(stage, round);
    await then(made.id);
    return element('rain', made);
  };
  const promotion = async () => {
    const sales = [38, 39, 40, 41, 42, 43].map((size) => ({
      sku: `shoe-${size}`,
      title: `Runner ${size}`,
      price: 49_900,
      releases: [{ quantity: 25 }],
    }));
    const slots = {
      timeZone: 'Asia/Shanghai',
      from: '2099-11-05',
      until: '2099-11-05',
      times: ['10:00', '14:00', '20:00'],
      minutes: 60,
    };
    return element('promotion', await stage.post('promotions', { title: 'Runner', slots, sales }));
  };
  const [one, later, raffle] = [
    { releases: [{ quantity: 1 }] },
    { startsAt: inSeconds(3_000) },
    { raffle: { closesAt: inSeconds(3_000) } },
  ];
  const waitingRoom = { rate: 100, passSeconds: 600 };
  // Two, so that the wallet has more than a page of entries even if the rain's tap wins tea.
  for (const amount of [40_000, 10_000]) await stage.post(`wallets/${userId}/deposits`, { amount });

  const states = {
    scheduled: ['notYet', sale(later)],
    open: [
      'buy',
      sale({ imageUrl: `${host.url}/picture.svg`, perUserLimit: 3, releases: [{ quantity: 9 }] }, sellOut),
    ],
    'signed out': ['signIn', create({ title: MARKUP }).then((made) => element('sale', made, ''))],
    'sold out': ['mayComeBack', sale(one, sellOut)],
    paused: ['paused', sale({}, ({ id }) => stage.post(`sales/${id}/pause`))],
    ended: ['ended', sale({}, ({ id }) => stage.post(`sales/${id}/close`))],
    unknown: ['not_found', element('sale', { id: 'unknown0' })],
    'waiting list': ['joinList', sale({ ...one, waitingList: true }, sellOut)],
    'on the list': [
      'ticketWaiting',
      sale({ ...one, waitingList: true }, (made) =>
        sellOut(made).then(() => eventually(async () => (await take(made)).status < 300)),
      ),
    ],
    raffle: ['enterRaffle', sale(raffle)],
    entered: ['entered', sale(raffle, take)],
    lost: ['ticketLost', sale(raffle, (made) => take(made).then(() => stage.post(`sales/${made.id}/close`)))],
    early: ['buyEarly', sale({ ...later, earlyAccess: { group: 'members', seconds: 3_600 } })],
    door: ['joinLine', sale({ ...later, waitingRoom, challenge: true })],
    'in the room': ['inRoom', sale({ ...later, waitingRoom }, join)],
    'in line': [
      'ahead',
      sale({ ...one, waitingRoom }, async (made) => {
        for (const name of ['a', 'b', 'c']) await join(made, stage.user(name));
        await join(made);
      }),
    ],
    called: ['yourTurn', sale({ waitingRoom }, join)],
    'line over': [
      'lineOver',
      sale({ ...one, waitingRoom }, async (made) => {
        const first = stage.user(unique('first'));
        const pass = await eventually(async () => (await join(made, first)).body.pass ?? false);
        await join(made);
        const orderId = await eventually(
          async () => (await first.post(`/v1/sales/${made.id}/purchases`, { pass })).body.orderId ?? false,
        );
        await stage.post(`orders/${orderId}/payments`, {
          provider: 'bank',
          reference: unique('ch'),
          amount: made.price,
        });
      }),
    ],
    'needs delivery': ['howToDeliver', order({ delivery: DELIVERY })],
    'needs approval': [
      'awaitingApproval',
      order({ delivery: { ...DELIVERY, needsApproval: true } }, deliver),
    ],
    'to pay': ['payFromWallet', order({ delivery: DELIVERY }, deliver)],
    'nothing to pay': [
      'confirmFree',
      order({ price: 0, delivery: DELIVERY }, (id) =>
        user.put(`/v1/orders/${id}/delivery`, { option: 'counter' }),
      ),
    ],
    paid: ['paid', order({ delivery: DELIVERY }, (id) => deliver(id).then(() => pay(id)))],
    'to go to a provider': ['payFromWallet', order({})],
    'time is up': ['timeIsUp', order({ paymentGraceSeconds: 600 }, runOut)],
    'order expired': ['wasExpired', order({}, runOut)],
    cancelled: ['wasCancelled', order({}, (id) => user.post(`/v1/orders/${id}/cancel`))],
    refunded: ['wasRefunded', order({}, (id) => pay(id).then(() => stage.post(`orders/${id}/refunds`)))],
    promotion: ['slot', promotion()],
    sealed: ['open', packet({ greeting: MARKUP })],
    passphrase: ['open', packet({ passphrase: 'dumplings' })],
    'packet to come': ['opensIn', packet(later)],
    opened: [
      'luckiest',
      packet({ count: 1, claimsVisibility: 'participants' }, (id) => user.post(`/v1/packets/${id}/claims`)),
    ],
    empty: [
      'packetEmpty',
      packet({ count: 1 }, (id) => stage.user('quick').post(`/v1/packets/${id}/claims`)),
    ],
    expired: ['packetExpired', packet({}, (id) => stage.post(`packets/${id}/expire`))],
    'packet signed out': ['signIn', element('packet', { id: 'unknown0' }, '')],
    forecast: ['minutes', rain([3_000, 3_015])],
    raining: ['catch', rain([0, 3_000])],
    'rain paused': ['rainPaused', rain([0, 3_000], (id) => stage.post(`rains/${id}/pause`))],
    'rain over': [
      'yourCatch',
      rain([-5, 3_000], (id) =>
        user
          .post(`/v1/rains/${id}/taps`, { round: 1, tap: 1 })
          .then(() => stage.post(`rains/${id}/rounds/1/end`)),
      ),
    ],
    wallet: ['showMore', '<qiang-wallet token-url="/token"></qiang-wallet>'],
    orders: ['showMore', '<qiang-orders token-url="/token"></qiang-orders>'],
  };
  return Promise.all(
    Object.entries(states).map(async ([name, [text, markup]]) => [name, text, await markup]),
  );
}
