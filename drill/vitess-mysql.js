const { SHARDS, VitessCluster } = require('../test/servers');

/** A Vitess cluster, in the place of the drill's one MySQL. Its faults are in `faults/vitess.js`. */
class VitessMysql extends VitessCluster {
  /** Nothing ends all of it but the drill. */
  exited = new Promise(() => {});
  /** Settles once the last tablet that was killed is a replica again. */
  mending = Promise.resolve();

  /** A replica is promoted only if another is left to confirm its commits, so each shard has two. */
  constructor({ directory }) {
    super({ directory, replicas: 2 });
  }

  /** The rows of each shard, read past Vitess. */
  askPrimaries(sql) {
    return Promise.all(SHARDS.map(async (shard) => (await this.primaryOf(shard)).sql(sql)));
  }

  async kill() {
    await this.mending.catch(() => undefined);
    await super.kill();
  }
}

module.exports = { VitessMysql };
