const { setTimeout: sleep } = require('node:timers/promises');
const { Bursts } = require('./bursts');
const { Cash } = require('./cash');
const { Checkouts } = require('./checkouts');
const { Crowd } = require('./crowd');
const { Deliveries } = require('./deliveries');
const { Journeys } = require('./journeys');
const { Leavers } = require('./leavers');
const { Lines } = require('./lines');
const { Manners } = require('./manners');
const { Plans } = require('./plans');
const { Rains } = require('./rains');
const { Rooms } = require('./rooms');
const { Shopping } = require('./shopping');

/** A visit that a fault held up does not lengthen the pause after it by more than this would. */
const LONGEST_COUNTED_VISIT_MS = 2_000;
const LONGEST_SLEEP_MS = 1_000;

/** A fixed number of visitors, each of whom comes back a moment after the last visit has ended. */
class Load {
  #stopping = false;

  /** `share` of the whole load is sent, by longer pauses. It may be changed while the load runs. */
  constructor(client, market, random, providers, share) {
    this.share = share;
    this.random = random;
    const parts = { client, market, random, providers, manners: new Manners(client, random) };
    this.client = client;
    this.market = market;
    this.crowd = new Crowd(client, market);
    this.journeys = new Journeys(parts);
    this.shopping = new Shopping(parts);
    this.checkouts = new Checkouts(parts);
    this.cash = new Cash(parts);
    this.deliveries = new Deliveries(parts);
    this.bursts = new Bursts(parts);
    this.lines = new Lines(parts);
    this.rooms = new Rooms(parts);
    this.plans = new Plans(parts);
    this.rains = new Rains(parts);
    this.leavers = new Leavers(parts);
  }

  /** Settles after `stop`, when every visit has ended. */
  run(ports) {
    const { bursts, checkouts, crowd, journeys, leavers, lines, market, rains, rooms, shopping } = this;
    return Promise.all([
      // Each API process has a crowd of its own, which goes on while the other is frozen.
      ...ports.map((port) => this.#repeat({ visitors: 1, pauseMs: 500 }, () => crowd.comeTooLate(port))),
      this.#repeat({ visitors: 4, pauseMs: 200 }, () => journeys.lookAgain()),
      this.#repeat({ visitors: 48, pauseMs: 100 }, () => journeys.claimFromCampaign()),
      this.#repeat({ visitors: 16, pauseMs: 250 }, () => shopping.shop()),
      this.#repeat({ visitors: 6, pauseMs: 250 }, () => shopping.raidDrop()),
      this.#repeat({ visitors: 4, pauseMs: 250 }, () => shopping.holdAndLetGo()),
      this.#repeat({ visitors: 10, pauseMs: 250 }, () => checkouts.buyAndCheckOut()),
      this.#repeat({ visitors: 4, pauseMs: 250 }, () => this.cash.topUp()),
      this.#repeat({ visitors: 2, pauseMs: 1_000 }, () => this.cash.payOut()),
      this.#repeat({ visitors: 2, pauseMs: 500 }, () => this.deliveries.holdSale()),
      this.#repeat({ visitors: 6, pauseMs: 100 }, () => journeys.sendToFriends()),
      this.#repeat({ visitors: 1, pauseMs: 100 }, () => lines.holdRaffle()),
      this.#repeat({ visitors: 1, pauseMs: 100 }, () => lines.joinWaitingList()),
      this.#repeat({ visitors: 1, pauseMs: 100 }, () => rooms.holdDrop()),
      this.#repeat({ visitors: 1, pauseMs: 100 }, () => rains.holdRain()),
      this.#repeat({ visitors: 1, pauseMs: 1_000 }, () => this.plans.changePlans()),
      this.#repeat({ visitors: 1, pauseMs: 3_000 }, () => leavers.buyAndLeave()),
      this.#repeat({ visitors: 1, pauseMs: 300 }, () => bursts.moveMoney()),
      this.#repeat({ visitors: 3, pauseMs: 300 }, () => bursts.goThroughSale()),
      this.#repeat({ visitors: 1, pauseMs: 1_000 }, () => bursts.stormSale()),
      this.#repeat({ visitors: 1, pauseMs: 300 }, () => bursts.payBehindSlowProvider()),
      this.#repeat({ visitors: 1, pauseMs: 100 }, () => market.renewCampaigns()),
      this.#repeat({ visitors: 1, pauseMs: 300 }, () => market.renewFlashSales()),
    ]);
  }

  stop() {
    this.#stopping = true;
  }

  #repeat({ visitors, pauseMs }, visit) {
    const visitor = async () => {
      // If all began at once, a small share would come as waves of the whole load.
      const spreadMs = this.random.between(0, LONGEST_COUNTED_VISIT_MS);
      await this.#rest(() => spreadMs / this.share - spreadMs);
      while (!this.#stopping) {
        const startedMs = performance.now();
        await visit();
        const visitMs = Math.min(performance.now() - startedMs, LONGEST_COUNTED_VISIT_MS);
        await this.#rest(() => (visitMs + pauseMs) / this.share - visitMs);
      }
    };
    return Promise.all(Array.from({ length: visitors }, visitor));
  }

  /** When the share changes, so does the length of what is left. */
  async #rest(lengthMs) {
    for (let left = 1; left > 0 && !this.#stopping;) {
      const part = Math.min(left, LONGEST_SLEEP_MS / lengthMs());
      await sleep(part * lengthMs());
      left -= part;
    }
  }
}

module.exports = { Load };
