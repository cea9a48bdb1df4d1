const { randomUUID } = require('node:crypto');
const { setTimeout: sleep } = require('node:timers/promises');
const calls = require('./calls');

const LEAD_SECONDS = 1.5;
const BUYERS = 8;
const SLOTS = { timeZone: 'UTC', from: '2099-11-10', until: '2099-11-11', times: ['10:00'], minutes: 60 };
const SIZE = { releases: [{ quantity: 3 }], paymentWindowSeconds: 2, endsAt: undefined };

const operate = (op, verb) => (subject, asked) => ({
  op,
  path: `/v1/admin/promotions/${subject}/${verb}`,
  key: asked && randomUUID(),
  subject,
  asked,
});
const editSlots = operate('edit-slots', 'slots');
const postpone = operate('postpone', 'postpone');
const close = operate('close-promotion', 'close');

/** An operator who adds a slot at short notice, and postpones it just as its crowd arrives. */
class Plans {
  constructor({ client, market, random }) {
    Object.assign(this, { client, market, random });
  }

  async changePlans() {
    const sizes = ['redis', 'database'].map((strategy) => ({ ...SIZE, strategy }));
    const { id, slots } = await this.market.create(calls.createPromotion(1, sizes, { slots: SLOTS }));
    const startsAt = calls.inSeconds(LEAD_SECONDS);
    const edited = await this.client.finish(
      editSlots(id, {
        add: [{ startsAt, endsAt: calls.inSeconds(3_600) }],
        move: [{ slot: slots[0].startsAt, endsAt: slots[1].endsAt }],
        remove: [slots[1].startsAt],
      }),
    );
    // A fault may have held the edit up until its time had passed.
    if (edited.body) await this.#raceTheOpening(id, edited.body.slots[0]);
    await this.client.finish(close(id));
  }

  #raceTheOpening(id, { startsAt, saleIds }) {
    const around = async (fromMs, toMs, call) => {
      await sleep(
        Math.max(Date.parse(startsAt) + fromMs + this.random.between(0, toMs - fromMs) - Date.now(), 0),
      );
      return this.client.finish(call);
    };
    const buy = () => around(-20, 100, calls.buyOnce(this.market.anyone(), this.random.pick(saleIds)));
    const postponing = around(-150, 50, postpone(id, { startsAt: calls.inSeconds(86_400) }));
    return Promise.all([postponing, ...Array.from({ length: BUYERS }, buy)]);
  }
}

module.exports = { Plans };
