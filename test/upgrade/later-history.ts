import { take, ticketStepsOf, withdraw } from '../raffles/tickets';
import { eventually, inSeconds, unique } from '../support';
import { buy, claim, tap } from '../support/steps';
import { answered, ASYNC, History } from './history';

const dayIn = (days) => inSeconds(days * 86_400).slice(0, 10);

/** The same with all that 0.2.0 added: promotions, tickets, rains, checkouts, purchase keys and erasure. */
export class LaterHistory extends History {
  /** Purchases and the keys that stand for them, committed or in the journal: each `{ user, path, key, id }`. */
  readonly keyed = [];
  /** Taps that were answered 202: each `{ user, number }`. */
  readonly pendingTaps = [];

  constructor(
    qiang,
    private readonly stripe,
  ) {
    super(qiang);
    this.tickets = ticketStepsOf(qiang);
  }

  async store() {
    await super.store();
    await Promise.all([
      this.storePromotions(),
      this.storeRaffles(),
      this.storeWaitingList(),
      this.storeRains(),
      this.storeCheckouts(),
      this.storeErasure(),
      this.storeRetake(),
    ]);
    await this.storeEndings();
  }

  /** An order that expired, and took its unit again because it had been paid in time. */
  async storeRetake() {
    this.retaken = await this.steps.placeOrder(await this.qiang.createSale());
    await this.steps.expire(this.retaken);
    await this.steps.report(this.retaken, { paidAt: '2020-01-01T00:00:00Z' });
  }

  /** `via` is an API process with a drand chain. The worker has none, so the draw waits for its round. */
  async sealRaffle(via) {
    const terms = { sku: 'signed', title: 'Teapot', price: 500, endsAt: inSeconds(7200) };
    const body = { ...terms, releases: [{ quantity: 1 }], raffle: { closesAt: inSeconds(600) } };
    this.sealedRaffle = await answered(201, this.qiang.admin.post('/v1/admin/sales', body, { via }));
    await this.tickets.enter(this.sealedRaffle, 3);
    await this.tickets.close(this.sealedRaffle);
    await this.tickets.untilProof(this.sealedRaffle, { round: expect.any(Number) });
  }

  async winDirectly(via) {
    await super.winDirectly(via);
    await answered(201, buy(this.users[2].via(via), this.promotion.sales[0]));
    await answered(201, tap(this.users[2].via(via), this.rain));
  }

  async fillJournal() {
    await super.fillJournal();
    const [, , , bo, cy, di] = this.users;
    const path = `/v1/sales/${this.promotion.sales[1].id}/purchases`;
    // The second key finds the purchase pending, so its entry only binds it to that purchase.
    for (const key of [unique('first'), unique('second')]) {
      const answer = await bo.post(path, {}, { ...ASYNC, key });
      expect(answer).toMatchObject({ status: 202 });
      this.keyed.push({ user: bo, path, key, id: answer.body.id });
      this.pending.push({ user: bo, path, body: {}, answer });
    }
    for (const [user, number] of [
      [cy, 1],
      [cy, 2],
      [di, 1],
    ]) {
      await answered(202, user.post(`/v1/rains/${this.rain.id}/taps`, { round: 1, tap: number }, ASYNC));
      this.pendingTaps.push({ user, number });
    }
  }

  /** More paths for `recordReads`. */
  get reads() {
    const { admin, anonymous } = this.qiang;
    const [ann] = this.users;
    const { promotion, slotted, rain, endedRain, drawnRaffle, openRaffle, listedSale } = this;
    const by = (client, ...paths) => paths.map((path) => ({ client, path }));
    const asAdmin = (...paths) => by(admin, ...paths.map((path) => `/v1/admin/${path}`));
    return [
      ...by(ann, '/v1/providers'),
      ...asAdmin('promotions', 'rains', 'refunds/owed', `erasures/${this.erasure.id}`),
      ...asAdmin('providers/stripe/statements', `users/${ann.id}/timeline`, `users/${ann.id}/data`),
      ...asAdmin(`sales/${this.sale.id}/report`, `orders/${this.openCheckout.orderId}/checkouts`),
      ...[promotion, slotted].flatMap(({ id }) => [
        ...by(anonymous, `/v1/promotions/${id}`),
        ...asAdmin(`promotions/${id}`, `promotions/${id}/report`),
      ]),
      ...[drawnRaffle, openRaffle, listedSale].flatMap(({ id }) => [
        ...by(anonymous, `/v1/sales/${id}/raffle`, `/v1/sales/${id}/raffle/tickets`),
        ...by(ann, `/v1/sales/${id}/tickets/me`),
        ...asAdmin(`sales/${id}/raffle`, `sales/${id}/tickets`),
      ]),
      ...[rain, endedRain].flatMap(({ id }) => [
        ...by(ann, ...['', '/wins', '/luckiest'].map((part) => `/v1/rains/${id}${part}`)),
        ...asAdmin(...['', '/wins', '/luckiest', '/report'].map((part) => `rains/${id}${part}`)),
      ]),
    ];
  }

  private post(path, body?) {
    return answered(200, this.qiang.admin.post(`/v1/admin/${path}`, body));
  }

  private async storePromotions() {
    const { admin } = this.qiang;
    const [ann, other] = this.users;
    const shoe = (size) => ({ sku: `shoe-${size}`, title: '鞋', price: 500, releases: [{ quantity: 5 }] });
    const onSale = (size) => ({ ...shoe(size), endsAt: inSeconds(7200) });
    const body = { title: 'Drop', perUserLimit: 1, sales: [onSale(38), onSale(39)] };
    this.promotion = await this.create(admin, '/v1/admin/promotions', body, { title: 'Another' });
    await this.create(admin, `/v1/admin/promotions/${this.promotion.id}/sales`, onSale(40), { price: 1 });

    const [first, second] = this.promotion.sales;
    await answered(200, this.steps.pay(await this.steps.placeOrder(first, ann)));
    expect(await buy(ann, second)).toMatchObject({ body: { code: 'limit_reached' } });
    const key = unique('key');
    const { id, orderId } = await answered(201, buy(other, second, {}, { key }));
    await answered(200, other.post(`/v1/orders/${orderId}/cancel`));
    this.keyed.push({ user: other, path: `/v1/sales/${second.id}/purchases`, key, id });

    const slots = { timeZone: 'Asia/Shanghai', from: dayIn(2), until: dayIn(2), times: ['10:00', '20:00'] };
    this.slotted = await this.qiang.createPromotion({ slots: { ...slots, minutes: 60 }, limitPer: 'slot' });
    await this.post(`promotions/${this.slotted.id}/pause`);
  }

  private async storeRaffles() {
    const entrants = this.users.slice(0, 4);
    [this.drawnRaffle, this.openRaffle] = await Promise.all(
      [1, 2].map(async () => {
        const raffle = await this.tickets.createRaffle({ quantity: 1 });
        for (const user of entrants) await answered(201, take(user, raffle));
        await withdraw(entrants[3], raffle);
        return raffle;
      }),
    );
    await this.tickets.draw(this.drawnRaffle);
    await eventually(async () => (await this.steps.stockOf(this.drawnRaffle)).available === 0);
  }

  private async storeWaitingList() {
    const sale = (this.listedSale = await this.qiang.createSale({ quantity: 1, waitingList: true }));
    const order = await this.steps.placeOrder(sale);
    const [leaver, bot] = [this.qiang.user(), this.qiang.user()];
    for (const user of [leaver, bot, ...this.users.slice(0, 2)]) await answered(201, take(user, sale));
    await withdraw(leaver, sale);
    await this.post('blocklist', { userIds: [bot.id] });
    await answered(200, this.steps.cancel(order));
    await this.tickets.untilStatuses(sale, ['withdrawn', 'passed_over', 'offered', 'waiting']);
  }

  private async storeRains() {
    const { admin } = this.qiang;
    const [ann] = this.users;
    const round = (from, to) => ({ startsAt: inSeconds(from), endsAt: inSeconds(to), amount: 800, count: 8 });
    const terms = { senderId: ann.id, title: '红包雨', tapsPerRound: 20, winsPerUser: 20, odds: 1 };
    const body = { ...terms, pace: 'none', rounds: [round(-1, 3600)] };
    this.rain = await this.create(admin, '/v1/admin/rains', body, { title: 'Another' });
    await this.create(admin, `/v1/admin/rains/${this.rain.id}/rounds`, round(4000, 5000), { count: 1 });
    await this.qiang.createRain({ pace: 'even' });

    const prizes = [{ code: 'CUP', title: 'A cup', count: 1 }];
    this.endedRain = await this.qiang.createRain({ rounds: [{ prizes }] });
    for (const rain of [this.rain, this.endedRain])
      for (const number of [1, 2]) await answered(201, tap(ann, rain, number));
    await this.post(`rains/${this.endedRain.id}/rounds/1/end`);
    await eventually(async () =>
      (await admin.list('/v1/admin/refunds')).some(({ cause }) => cause === 'round_ended'),
    );
  }

  /** One is paid and partly refunded, and the buyer of the other is still at the provider. */
  private async storeCheckouts() {
    const { qiang, steps, stripe } = this;
    const sale = await qiang.createSale();
    const checkOut = async (user) => {
      const { id } = await steps.placeOrder(sale, user);
      return answered(201, user.post(`/v1/orders/${id}/checkouts`, { provider: 'stripe' }));
    };
    const paid = await checkOut(this.users[0]);
    this.openCheckout = await checkOut(this.users[1]);
    await this.payAtProvider(paid);
    const refund = await answered(201, steps.refund({ id: paid.orderId }, { amount: 100 }));
    await steps.untilStatus(`refunds/${refund.id}`, 'completed');
    stripe.outbox.length = 0;

    const statements = '/v1/admin/providers/stripe/statements';
    const today = dayIn(0);
    await answered(204, qiang.admin.post(statements, { day: today }));
    await eventually(async () => (await qiang.admin.list(statements)).some(({ day }) => day === today));
  }

  async payAtProvider(checkout) {
    const { qiang, stripe } = this;
    stripe.pay(checkout);
    for (const notification of stripe.outbox.splice(0))
      await stripe.deliver(notification, `${qiang.url}/v1/providers/stripe/notifications`);
    await this.steps.untilStatus(`orders/${checkout.orderId}`, 'paid');
  }

  private async storeErasure() {
    const { admin } = this.qiang;
    const leaver = this.qiang.user();
    const { amount } = await answered(201, claim(leaver, await this.qiang.sendPacket({ count: 1 })));
    await answered(201, admin.post(`/v1/admin/wallets/${leaver.id}/withdrawals`, { amount }));
    this.erasure = await eventually(async () => {
      const { body } = await admin.post(`/v1/admin/users/${leaver.id}/erasure`);
      expect(body).toMatchObject({ status: 'done' });
      return body;
    });
  }

  /** The two ways in which an operator cancels many orders, and a restock without a refund. */
  private async storeEndings() {
    const { qiang, steps } = this;
    const sale = await qiang.createSale();
    const [paid, ofBot] = [await steps.placeOrder(sale), await steps.placeOrder(sale)];
    await steps.placeOrder(sale, qiang.user(), { quantity: 1 });
    await answered(201, steps.report(paid));
    const restocks = `/v1/admin/orders/${paid.id}/restocks`;
    await this.create(qiang.admin, restocks, { quantity: 1 }, { quantity: 2 });
    await this.post('blocklist', { userIds: [ofBot.userId], cancelUnpaid: true });
    await this.post(`sales/${sale.id}/close`, { cancelUnpaid: true });
  }
}
