const { setTimeout: sleep } = require('node:timers/promises');
const calls = require('./calls');
const { SPONSOR } = require('./market');

const ROUND_SECONDS = 5;
const USERS = 8;
const TAPS = 5;

/** Rains with more lucky taps than wins, so that every limit is met. */
class Rains {
  constructor({ client, market, manners, random }) {
    Object.assign(this, { client, market, manners, random });
  }

  async holdRain() {
    const times = [0, 1, 2].map((rounds) => calls.inSeconds(rounds * ROUND_SECONDS));
    const prizes = [{ code: 'tea', title: 'Tea', count: 3 }];
    const rounds = [0, 1].map((index) => ({
      startsAt: times[index],
      endsAt: times[index + 1],
      amount: 777,
      count: 9,
      prizes,
    }));
    const pace = this.random.pick(['even', 'none']);
    const { id } = await this.market.create(
      calls.createRain({ senderId: SPONSOR, rounds, pace, tapsPerRound: TAPS, winsPerUser: 3, odds: 0.7 }),
    );
    const farm = [1, 2].map((number) => `farm-${id}-${number}`);
    const users = [...farm, ...Array.from({ length: USERS - farm.length }, () => this.market.anyone())];
    const play = async ({ startsAt }, index) => {
      await sleep(Math.max(Date.parse(startsAt) - Date.now(), 0));
      const taps = users.flatMap((user) =>
        Array.from({ length: TAPS }, (_, tap) => this.#tap(user, id, { round: index + 1, tap: tap + 1 })),
      );
      // The early end races the last taps.
      const end = this.#atSomeMoment().then(
        () => this.random.chance(0.3) && this.client.finish(calls.endRound(id, index + 1)),
      );
      const edit = this.#atSomeMoment().then(() =>
        this.client.finish(calls.editRain(id, { odds: this.random.pick([0.4, 0.9]) })),
      );
      await Promise.all([...taps, end, edit]);
    };
    const coupons = this.client.finish(calls.setCoupons(id, 2, ['A1', 'B2', 'C3']));
    await Promise.all([coupons, ...rounds.map(play)]);
    await this.client.finish(calls.takeBack(id, farm));
  }

  async #tap(user, id, asked) {
    await this.#atSomeMoment();
    await this.manners.impatiently(calls.tap(user, id, asked));
    // A win must still be one after whatever has happened to Redis since.
    if (this.random.chance(0.3))
      await this.#atSomeMoment().then(() => this.client.finish(calls.tap(user, id, asked)));
  }

  #atSomeMoment() {
    return sleep(this.random.between(0, ROUND_SECONDS * 1_000));
  }
}

module.exports = { Rains };
