const SCRAPE_TIMEOUT_MS = 5_000;

/** The batched steps that API processes run, by their names in `qiang_batch_size`. */
const STEPS = [
  'deposit',
  'withdrawal',
  'send',
  'wallet-payment',
  'reported-payment',
  'cancel',
  'ticket',
  'place',
  'close-purchase',
  'refund',
  'refund-report',
];

/** Counts the transactions that requests shared, to show that the faults met batches and not single requests. */
class Sharing {
  /** The last metrics of each life of a process, since a restart resets them. */
  #metrics = new Map();

  constructor(stage) {
    this.stage = stage;
  }

  /** Call it between rounds. What a process did between then and its death is not counted. */
  async sample() {
    const headers = { authorization: `Bearer ${this.stage.env.ADMIN_TOKEN}` };
    const scrape = async ({ url, pid }) => {
      const signal = AbortSignal.timeout(SCRAPE_TIMEOUT_MS);
      const response = await fetch(`${url}/metrics`, { headers, signal });
      if (response.ok) this.#metrics.set(pid, await response.text());
    };
    await Promise.allSettled([...this.stage.apis, ...this.stage.workers].map(scrape));
  }

  /** For each step, its committed `transactions`, how many of them were `shared`, and their `members`. */
  get steps() {
    return STEPS.map((step) => {
      const transactions = this.#total(`qiang_batch_size_count{work="${step}"}`);
      const shared = transactions - this.#total(`qiang_batch_size_bucket{le="1",work="${step}"}`);
      return { step, transactions, shared, members: this.#total(`qiang_batch_size_sum{work="${step}"}`) };
    });
  }

  /** How many batches of purchases that locked their sale last had this outcome. */
  lateLocks(outcome) {
    return this.#total(`qiang_late_locks_total{work="settle-sale",outcome="${outcome}"}`);
  }

  #total(series) {
    return [...this.#metrics.values()]
      .flatMap((text) => text.split('\n'))
      .filter((line) => line.startsWith(`${series} `))
      .reduce((total, line) => total + Number(line.split(' ')[1]), 0);
  }
}

module.exports = { Sharing };
