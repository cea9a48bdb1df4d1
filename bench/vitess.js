const { TABLES } = require('../dist/src/features');
const { SHARDS, VitessCluster } = require('../test/servers');
const { cpuMicroseconds, sum } = require('./meter');

/** The migrations have put rows into these. */
const SEEDED = ['migrations', 'secrets', 'event_cursors', 'chores', 'full_audit', 'blocklist', 'pulse'];

/** A Vitess cluster, with what the benchmark asks of it. */
class MeteredVitess extends VitessCluster {
  /** Its servers have their usual threads, as they would on machines of their own. */
  constructor(options) {
    super({ ...options, isThrifty: false });
  }

  async start() {
    await super.start();
    this.primaries = await Promise.all(SHARDS.map((shard) => this.primaryOf(shard)));
    return this;
  }

  async empty(pool) {
    for (const table of TABLES) if (!SEEDED.includes(table)) await pool.query('TRUNCATE TABLE ??', [table]);
  }

  /** `vitess` is all that one MySQL does without, except the replicas. */
  cpuUs() {
    const total = (processes) => sum(processes.map(({ pid }) => cpuMicroseconds(pid)));
    const others = this.tablets.filter((tablet) => !this.primaries.includes(tablet));
    return {
      mysql: total(this.primaries.map(({ mysql }) => mysql)),
      replicas: total(others.map(({ mysql }) => mysql)),
      vitess: total(this.programs),
      vtgate: total([this.vtgate]),
      ...Object.fromEntries(
        this.primaries.map(({ shard, mysql, vttablet }) => [shard, total([mysql, vttablet])]),
      ),
    };
  }

  /** How many transactions vtgate has committed on one shard, and in two phases. */
  async commits() {
    const { Single, TwoPC } = (await this.vtgate.variables()).CommitModeTimings.Histograms;
    return { single: Single?.Count ?? 0, across: TwoPC?.Count ?? 0 };
  }

  /** For each table, its rows on each shard. */
  async rowCounts() {
    const statement = TABLES.map((table) => `(SELECT COUNT(*) FROM vt_qiang.${table}) AS ${table}`).join();
    const shards = await Promise.all(this.primaries.map((primary) => primary.sql(`SELECT ${statement}`)));
    return Object.fromEntries(TABLES.map((table) => [table, shards.map(([counts]) => counts[table])]));
  }
}

module.exports = { MeteredVitess };
