import { eventually, inSeconds, unique } from '../support';
import { buy, claim, stepsOf } from '../support/steps';

export const ASYNC = { headers: { prefer: 'respond-async' } };
export const PASSPHRASE = '恭喜发财';
const METADATA = { cart: '购物车/1', note: 'a "quoted": \\ text' };

/** Stores rows of every kind through the API, and remembers what a test needs to come back to them. */
export class History {
  /** The requests that may be sent again: each `{ client, path, body, key, otherBody }`. */
  readonly repeatable = [];
  /** The requests that were answered 202 and are still in the journal: each `{ user, path, body, answer }`. */
  readonly pending = [];
  /** The claims and open purchases that are committed: each `{ user, path, body, win }`. */
  readonly wins = [];
  /** Packets with shares left, by strategy. Each has a passphrase, and the users as its recipients. */
  readonly packets = {};
  /** Wins that their gates have not heard of, with one unit or share left: each `{ user, path, win }`. */
  readonly directWins = [];

  constructor(protected readonly qiang) {
    this.steps = stepsOf(qiang);
    // Two of the ids differ only by case, and one is not ASCII.
    this.users = ['ann', 'Ann', '李雷 🧧', 'bo', 'cy', 'di'].map((id) => qiang.user(id));
    this.blocked = qiang.user('bot-1');
  }

  /** No worker may be running. The next one rejects two purchases, rebuilds their gates and drops a packet's. */
  async causeDrift() {
    for (const change of ['pause', 'close']) {
      const sale = await this.qiang.createSale();
      await answered(202, this.users[0].post(`/v1/sales/${sale.id}/purchases`, {}, ASYNC));
      await answered(200, this.qiang.admin.post(`/v1/admin/sales/${sale.id}/${change}`));
    }
    const { id } = await this.qiang.sendCampaign();
    // The name that the release gives this key.
    const [state] = await this.qiang.redis.keys(`*:packet:${id}:state`);
    await this.qiang.redis.hincrby(state, 'claimedAmount', 1);
    await answered(202, this.users[0].post(`/v1/packets/${id}/claims`, {}, ASYNC));
    await answered(200, this.qiang.admin.post(`/v1/admin/packets/${id}/expire`));
  }

  /** A worker must be running. */
  async store() {
    await this.storeWallets();
    await Promise.all([this.storePackets(), this.storeSales().then(() => this.storeOrders())]);
    await this.storeBlocks();
    this.sheet = `sku,title,price,quantity,startsAt,endsAt\nTEA-1,龙井,19.90,5,${inSeconds(7200)},${inSeconds(9000)}`;
    await answered(201, this.importSheet());
    await eventually(async () => (await this.qiang.admin.list('/v1/admin/reconciliations')).length >= 3);
  }

  /** `via` is an API process that has lost Redis. No worker may be running. */
  async winDirectly(via) {
    const user = this.users[1];
    const packet = await this.qiang.sendCampaign({ count: 2 });
    const sale = await this.qiang.createSale({ quantity: 2 });
    for (const path of [`/v1/packets/${packet.id}/claims`, `/v1/sales/${sale.id}/purchases`])
      this.directWins.push({ user, path, win: await answered(201, user.post(path, {}, { via })) });
  }

  /** No worker may be running. */
  async fillJournal() {
    const admit = async (user, path, body) => {
      const answer = await user.post(path, body, ASYNC);
      expect(answer).toMatchObject({ status: 202 });
      this.pending.push({ user, path, body, answer });
    };
    for (const user of this.users.slice(3, 5)) {
      for (const { id } of [this.packets.realtime, this.packets.presplit])
        await admit(user, `/v1/packets/${id}/claims`, { passphrase: PASSPHRASE });
      await admit(user, `/v1/sales/${this.sale.id}/purchases`, { quantity: 2, metadata: METADATA });
    }
  }

  importSheet() {
    return this.qiang.admin.post('/v1/admin/sales/imports', this.sheet, {
      headers: { 'content-type': 'text/csv' },
    });
  }

  private async storeWallets() {
    const { admin } = this.qiang;
    for (const { id } of this.users) {
      const wallet = `/v1/admin/wallets/${encodeURIComponent(id)}`;
      await this.create(admin, `${wallet}/deposits`, { amount: 50_000, reference: '充值' }, { amount: 1 });
      await this.create(admin, `${wallet}/withdrawals`, { amount: 700, reference: 'out' }, { amount: 1 });
    }
  }

  private async storePackets() {
    const { admin } = this.qiang;
    const [sender, ...others] = this.users;
    const terms = { amount: 1_000, count: 6, greeting: '新年好 🧧', metadata: METADATA };
    const restrictions = { passphrase: PASSPHRASE, recipients: this.users.map(({ id }) => id) };

    for (const strategy of ['realtime', 'presplit', 'database']) {
      const body = { ...terms, ...restrictions, senderId: sender.id, strategy, minShare: 50, maxShare: 400 };
      const packet = await this.create(admin, '/v1/admin/packets', body, { amount: 999 });
      for (const user of this.users.slice(0, 3)) await this.claim(user, packet, { passphrase: PASSPHRASE });
      this.packets[strategy] = packet;
    }

    const send = (fields) => this.create(sender, '/v1/packets', { ...terms, ...fields }, { amount: 999 });
    const finished = await send({ kind: 'equal', count: 2, claimsVisibility: 'sender' });
    for (const user of others.slice(0, 2)) await this.claim(user, finished);
    const expired = await send({});
    await this.claim(others[0], expired);
    await answered(200, admin.post(`/v1/admin/packets/${expired.id}/expire`));
    await this.steps.untilStatus(`packets/${expired.id}`, 'expired');
    await send({ group: 'team', startsAt: inSeconds(3600), endsAt: inSeconds(7200) });
  }

  private async storeSales() {
    const { admin } = this.qiang;
    const terms = { sku: '茶壶-1', title: 'Teapot', price: 500, listPrice: 900, endsAt: inSeconds(7200) };
    const body = { ...terms, perUserLimit: 20, metadata: METADATA, releases: [{ quantity: 20 }] };
    this.sale = await this.create(admin, '/v1/admin/sales', body, { price: 501 });

    const path = `/v1/admin/sales/${this.sale.id}`;
    const later = { quantity: 7, at: inSeconds(3600) };
    await this.create(admin, `${path}/releases`, { quantity: 8 }, { quantity: 1 });
    await this.create(admin, `${path}/releases`, later, { quantity: 1 });
    const withdrawn = await answered(201, admin.post(`${path}/releases`, later));
    await answered(204, admin.delete(`${path}/releases/${withdrawn.id}`));
    await this.create(admin, `${path}/removals`, { quantity: 3 }, { quantity: 1 });
    await answered(200, admin.patch(path, { title: '紫砂壶' }));

    this.directSale = await this.qiang.createSale({ strategy: 'database' });
    this.onePerUserSale = await this.qiang.createSale();
  }

  private async storeOrders() {
    const { qiang, steps } = this;
    const { admin } = qiang;
    const [ann] = this.users;
    const place = () => steps.placeOrder(this.sale, ann, { quantity: 2, metadata: METADATA });
    const refund = (order, body) =>
      this.create(admin, `/v1/admin/orders/${order.id}/refunds`, body, { note: 'another' });

    for (const body of [{ restockQuantity: 2 }, { amount: 100, note: '破损' }]) {
      const order = await place();
      await answered(200, steps.pay(order));
      await refund(order, body);
    }

    const reported = await place();
    const wrong = await this.report(reported, { amount: 999 });
    await this.report(reported, { paidAt: inSeconds(-1) });
    const duplicate = await this.report(reported, { provider: 'alipay' });
    await refund(reported, { amount: 500, restockQuantity: 1 });
    await answered(200, admin.post(`/v1/admin/refunds/${wrong.refundId}/complete`, { reference: 're_1' }));
    await answered(200, admin.post(`/v1/admin/refunds/${duplicate.refundId}/fail`, { note: 'Card closed' }));

    await answered(200, steps.cancel(await place()));
    await this.report(await steps.expire(await place()));

    this.paidOrder = await steps.placeOrder(this.onePerUserSale, ann);
    await answered(200, steps.pay(this.paidOrder));

    this.unpaidOrders = [];
    for (const user of [...this.users.slice(0, 3), this.users[5]]) {
      const win = await answered(201, buy(user, this.sale));
      this.wins.push({ user, path: `/v1/sales/${this.sale.id}/purchases`, win });
      this.unpaidOrders.push(await steps.read(`orders/${win.orderId}`));
    }
  }

  private async storeBlocks() {
    const { admin } = this.qiang;
    const userIds = [this.blocked.id, 'bot-2', 'bot-3', this.users[0].id];
    await answered(200, admin.post('/v1/admin/blocklist', { userIds }));
    await answered(204, admin.delete(`/v1/admin/blocklist/${this.users[0].id}`));
  }

  private async claim(user, packet, body?) {
    const win = await answered(201, claim(user, packet, body));
    this.wins.push({ user, path: `/v1/packets/${packet.id}/claims`, body, win });
  }

  private report(order, fields = {}) {
    const body = { provider: 'stripe', reference: unique('ch'), amount: order.total, ...fields };
    return this.create(this.qiang.admin, `/v1/admin/orders/${order.id}/payments`, body, { amount: 1 }, null);
  }

  /** `difference` makes another request of it, which is valid too. */
  protected create(client, path, body, difference, key = unique('key')) {
    this.repeatable.push({ client, path, body, key, otherBody: { ...body, ...difference } });
    return answered(201, client.post(path, body, { key }));
  }
}

export async function answered(status, request) {
  const response = await request;
  expect([response.status, response.body]).toEqual([status, response.body]);
  return response.body;
}
