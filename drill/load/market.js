const calls = require('./calls');

const STRATEGIES = ['realtime', 'presplit', 'database'];
const SHOPPERS = Array.from({ length: 60 }, (_, index) => `shopper-${index}`);
const FANS = 20_000;
const SPONSOR = 'sponsor';
const SPONSOR_FUNDS = 1e12;
const FLASH_SALE_SECONDS = 10;
const MAX_WINS_REMEMBERED = 500;

const isEnding = ({ endsAt }) => Date.parse(endsAt) <= Date.now() + 1_000;

/** What is on offer at the moment. */
class Market {
  /** One of each strategy, replaced when it is sold out. */
  campaigns = [];
  /** One of each strategy, replaced shortly before it ends. */
  flashSales = [];
  /** Recent claims and purchases that won, for their users to ask about again. */
  wins = { claims: [], purchases: [] };

  constructor(client, random) {
    this.client = client;
    this.random = random;
  }

  async open() {
    await this.create(calls.deposit(SPONSOR, SPONSOR_FUNDS));
    await Promise.all(SHOPPERS.map((user) => this.create(calls.deposit(user, 3_000))));
    this.campaigns = await Promise.all(STRATEGIES.map((strategy) => this.newCampaign(strategy)));
    this.flashSales = await Promise.all(['redis', 'database'].map((strategy) => this.newFlashSale(strategy)));
    // Nobody pays here, so the same units are taken and returned through every fault of the drill.
    this.standingSale = await this.create(
      calls.createSale({ releases: [{ quantity: 12 }], paymentWindowSeconds: 2 }),
    );
    this.checkoutSale = await this.newCheckoutSale();
    this.drop = await this.newDrop();
    this.soldOutSale = await this.create(calls.createSale({ releases: [{ quantity: 1 }] }));
    await this.client.finish(calls.buy('early-bird', this.soldOutSale.id));
  }

  newCampaign(strategy, count = this.random.between(200, 800)) {
    const [amount, kind] = [count * 37 + 11, this.random.pick(['lucky', 'lucky', 'equal'])];
    return this.create(calls.sendCampaign({ senderId: SPONSOR, strategy, kind, amount, count }));
  }

  newFlashSale(strategy) {
    const releases = [0, 3, 6].map((seconds) => ({
      quantity: this.random.between(15, 45),
      at: seconds > 0 ? calls.inSeconds(seconds) : undefined,
    }));
    const terms = {
      strategy,
      releases,
      perUserLimit: 3,
      paymentWindowSeconds: 2,
      paymentGraceSeconds: this.random.between(0, 1),
    };
    return this.client
      .finish(calls.createSale({ ...terms, endsAt: calls.inSeconds(FLASH_SALE_SECONDS) }))
      .then(({ body }) => body);
  }

  async newCheckoutSale() {
    const terms = {
      price: 999,
      releases: [{ quantity: 200 }],
      paymentWindowSeconds: 3,
      endsAt: calls.inSeconds(FLASH_SALE_SECONDS),
    };
    return (await this.client.finish(calls.createSale(terms))).body;
  }

  /** Sizes on both strategies and a free sample, under one limit. */
  async newDrop() {
    const terms = {
      releases: [{ quantity: 30 }],
      paymentWindowSeconds: 2,
      endsAt: calls.inSeconds(FLASH_SALE_SECONDS),
    };
    const sizes = ['redis', 'redis', 'database'].map((strategy) => ({ ...terms, strategy, perUserLimit: 2 }));
    return (await this.client.finish(calls.createPromotion(2, [...sizes, { ...terms, price: 0 }]))).body;
  }

  /** A sale whose creation was held up past its own end is refused, and the next call makes another. */
  async renewFlashSales() {
    if (isEnding(this.checkoutSale)) this.checkoutSale = (await this.newCheckoutSale()) ?? this.checkoutSale;
    if (isEnding(this.drop)) this.drop = (await this.newDrop()) ?? this.drop;
    for (const [index, sale] of this.flashSales.entries()) {
      if (!isEnding(sale)) continue;
      this.flashSales[index] = (await this.newFlashSale(sale.strategy)) ?? sale;
    }
  }

  async renewCampaigns() {
    for (const [index, { isSoldOut, strategy }] of this.campaigns.entries()) {
      if (isSoldOut) this.campaigns[index] = await this.newCampaign(strategy);
    }
  }

  anyone() {
    return `fan-${this.random.between(1, FANS)}`;
  }

  rememberWin(kind, askAgain) {
    if (this.wins[kind].push(askAgain) > MAX_WINS_REMEMBERED) this.wins[kind].shift();
  }

  async create(call) {
    const { status, code, body } = await this.client.finish(call);
    if (!body)
      throw new Error(`${call.path} ${status ? `answered ${code ?? status}` : 'got no final answer'}.`);
    return body;
  }
}

module.exports = { Market, SHOPPERS, SPONSOR };
