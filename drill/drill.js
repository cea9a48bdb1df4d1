const { setTimeout: sleep } = require('node:timers/promises');
const { countChanges } = require('./changes');
const { check } = require('./checker');
const { planRounds } = require('./faults/plan');
const { injectRound } = require('./faults/round');
const { fitLoad, LEAST_PERCENT } = require('./fit');
const { Client } = require('./load/client');
const { Load } = require('./load/load');
const { Market } = require('./load/market');
const { Probe } = require('./probe');
const { Random } = require('./random');
const { Recovery } = require('./recovery');
const report = require('./report');
const { Sharing } = require('./sharing');

const WARM_UP_MS = 1_500;

/** One run on a started stage: load, rounds of faults, the drain, and the checker's verdicts. */
class Drill {
  /** For each round so far, its `faults` and how recovery went. */
  rounds = [];
  faultCount = 0;
  /** The requests that had been made when the last fault ended. */
  sentUnderFaults = 0;

  constructor(stage, history, options) {
    const random = new Random(options.seed, 'load');
    this.stage = stage;
    this.history = history;
    this.options = options;
    this.client = new Client({ env: stage.env, ports: stage.ports, history });
    this.market = new Market(this.client, random);
    this.load = new Load(
      this.client,
      this.market,
      random,
      stage.providers,
      (options.load ?? LEAST_PERCENT) / 100,
    );
    this.probe = new Probe(this.client, stage.query);
    this.sharing = new Sharing(stage);
  }

  async run() {
    const { providers, ports, query } = this.stage;
    providers.misbehave(new Random(this.options.seed, 'providers'), ports);
    await this.market.open();
    await Promise.all([this.load.run(this.stage.ports()), this.#disturb().finally(() => this.load.stop())]);

    await Promise.all([this.sharing.sample(), ...this.load.lines.closings]);
    report.step('Taking all that is left');
    providers.behave();
    await this.probe.drainEverything();
    report.step('Waiting for the refunds');
    await this.probe.seesProvidersSettled(providers);
    this.client.close();
    await this.history.close();
    this.changes = await countChanges(query);
    report.step('Checking the history against MySQL');
    return check(this.history.path, query, providers.books());
  }

  /** Whether it has had the faults and the requests that were asked for. */
  get isComplete() {
    return this.#progress >= 1;
  }

  get #progress() {
    const { faults, requests } = this.options;
    return Math.min(this.faultCount / faults, requests > 0 ? this.history.answered / requests : 1);
  }

  /** The load ends when this does, so there are faults to its end. */
  async #disturb() {
    const { seed, minutes = Infinity } = this.options;
    if (this.options.load === undefined) await fitLoad(this.load, this.client);
    await sleep(WARM_UP_MS / this.load.share);
    this.startedAt = Date.now();
    for (const faults of planRounds(new Random(seed, 'faults'), this.options)) {
      // Faults on top of a deployment that is stuck would only bury the cause.
      if (!(await this.#playRound(faults)) || this.isComplete) return;
      if (Date.now() - this.startedAt > minutes * 60_000) return report.step('Out of time');
    }
  }

  async #playRound(faults) {
    const recovery = new Recovery(this);
    await Promise.all([recovery.prepare(), this.sharing.sample()]);
    this.faultCount += faults.length;
    const descriptions = await injectRound(this.stage, faults, this.history, this.load);
    this.sentUnderFaults = this.history.sent;
    const result = { round: this.rounds.length + 1, ...(await recovery.measure(this.stage.ports())) };
    this.history.add({ op: 'recovery', ...result });
    this.rounds.push({ ...result, faults });
    report.round(result, descriptions);
    report.progress(this, (Date.now() - this.startedAt) * Math.max(1 / this.#progress - 1, 0));
    return result.recovered;
  }
}

module.exports = { Drill };
