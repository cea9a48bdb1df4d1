const calls = require('./calls');

/** Shoppers who ask to be forgotten, while support and finance look things up. */
class Leavers {
  constructor({ client, market }) {
    Object.assign(this, { client, market });
  }

  async buyAndLeave() {
    const delivery = { options: [{ code: 'post', title: 'Post', fee: 0 }] };
    const sale = await this.market.create(calls.createSale({ releases: [{ quantity: 2 }], delivery }));
    // The checker can tell from the sale whose order an alias has.
    const user = `leaver-${sale.id}`;
    const bought = await this.client.finish(
      calls.buy(user, sale.id, { asked: { metadata: { engraving: `For ${user}` } } }),
    );
    if (calls.isWin(bought)) {
      const { orderId } = bought.body;
      await this.client.finish(calls.chooseDelivery(user, orderId, 'post', `Home of ${user}`));
      await this.client.finish(calls.report(orderId, sale.price));
    }
    await this.client.finish(calls.closeSale(sale.id));
    await this.client.finish(calls.readReport(sale.id));
    await this.client.finish(calls.readTimeline(user));
    // This refusal still waits in a process's memory when the erasure begins.
    await this.client.finish(calls.buy(user, sale.id));
    await this.client.finish(calls.erase(user));
  }
}

module.exports = { Leavers };
