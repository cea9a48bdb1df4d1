import { LANES, partitionOf } from '../../dist/src/gate/gate-keys';
import { HASH_TAGS } from '../../dist/src/platform/redis/hash-tags';
import { eventually } from './helpers';

export const ASYNC = { headers: { prefer: 'respond-async' } };

/** The keys of a journal or of its consumer in all lanes, given that of the first. */
export const inAllLanes = (key) => LANES.map((lane) => (lane === 1 ? key : `${key}:${lane}`));

export const isDrained = async (redis, journal) =>
  (await Promise.all(inAllLanes(journal).map((key) => redis.xlen(key)))).every((length) => length === 0);

/** A packet's, a sale's or a rain's gate, for asking it, looking into it and tampering with it. */
export class Gate {
  constructor(
    private readonly qiang,
    readonly kind,
    readonly id,
  ) {}

  static async ofPacket(qiang, fields = {}) {
    return new Gate(qiang, 'packet', (await qiang.sendCampaign(fields)).id);
  }

  static async ofSale(qiang, fields = {}) {
    return new Gate(qiang, 'sale', (await qiang.createSale(fields)).id);
  }

  static async ofRain(qiang, fields = {}) {
    return new Gate(qiang, 'rain', (await qiang.createRain(fields)).id);
  }

  get path() {
    if (this.kind === 'rain') return `/v1/rains/${this.id}/taps`;
    return this.kind === 'packet' ? `/v1/packets/${this.id}/claims` : `/v1/sales/${this.id}/purchases`;
  }

  /** Claims, buys or taps, by default as a new user. */
  ask(user = this.qiang.user(), options = {}) {
    return user.post(this.path, this.kind === 'rain' ? { round: 1, tap: 1 } : undefined, options);
  }

  key(name) {
    return this.partitionKey(`${this.kind}:${this.id}:${name}`);
  }

  partitionKey(name) {
    return `${this.qiang.keyPrefix}:{${HASH_TAGS[partitionOf(this.id)]}}:${name}`;
  }

  get keys() {
    return ['state', 'pending', 'deducted', 'holders', 'shares'].map((name) => this.key(name));
  }

  state() {
    return this.qiang.redis.hgetall(this.key('state'));
  }

  /** The terms and counters that it was last given. */
  async terms() {
    return JSON.parse((await this.state()).terms);
  }

  /** Makes it believe that so many more units or shares are left, or fewer, under the same version. */
  async corrupt(by) {
    const terms = await this.terms();
    Object.assign(
      terms,
      this.kind === 'packet' ? { sharesLeft: terms.sharesLeft + by } : { gone: terms.gone - by },
    );
    await this.qiang.redis.hset(this.key('state'), 'terms', JSON.stringify(terms));
  }

  /** As if it had just been asked, which makes reconciliation look at it. */
  watch() {
    return this.qiang.redis.zadd(this.partitionKey('watched'), 0, `${this.kind}:${this.id}`);
  }

  /** Returns a function that rolls the gate back to how it is now. */
  async backUp() {
    const { redis } = this.qiang;
    const dumps = await Promise.all(this.keys.map((key) => redis.dumpBuffer(key)));
    const restores = this.keys.flatMap((key, index) =>
      dumps[index] ? [['restore', key, 0, dumps[index]]] : [],
    );
    return () => redis.multi([['del', ...this.keys], ...restores]).exec();
  }

  /** Keeps workers from the journal by holding the consumers' locks, until the returned function is called. */
  async holdJournal() {
    const keys = inAllLanes(this.partitionKey('consumer'));
    for (const key of keys)
      await eventually(async () => (await this.qiang.redis.set(key, 'held', 'NX')) === 'OK');
    return () => this.qiang.redis.del(keys);
  }

  drained() {
    return eventually(() => isDrained(this.qiang.redis, this.partitionKey('journal')));
  }

  async row() {
    return (await this.qiang.sql(`SELECT * FROM ${this.kind}s WHERE id = ?`, [this.id]))[0];
  }

  /** The claims, the orders or the rain's wins, from MySQL. */
  wins() {
    const table = { packet: 'claims', sale: 'orders', rain: 'rain_wins' }[this.kind];
    return this.qiang.sql(`SELECT * FROM ${table} WHERE ${this.kind}Id = ?`, [this.id]);
  }

  /** Oldest first. */
  async repairs() {
    const repairs = await this.qiang.admin.list('/v1/admin/reconciliations');
    return repairs.filter(({ subjectId }) => subjectId === this.id).reverse();
  }

  /** Waits for its `number`th repair to be listed, and returns it. */
  repaired(number = 1) {
    return eventually(async () => (await this.repairs())[number - 1] ?? false, { intervalMs: 200 });
  }

  /** Waits until it has no entry in flight, and has MySQL's counters. */
  async agrees() {
    await eventually(
      async () => {
        await this.watch();
        const [row, terms] = await Promise.all([this.row(), this.terms()]);
        expect(terms).toMatchObject(
          this.kind === 'packet'
            ? { sharesLeft: row.count - row.claimedCount, centsLeft: row.amount - row.claimedAmount }
            : { gone: row.removed + row.taken - row.returned, version: row.version },
        );
        expect(await this.qiang.redis.exists(this.key('pending'), this.key('deducted'))).toBe(0);
        expect(await isDrained(this.qiang.redis, this.partitionKey('journal'))).toBe(true);
      },
      { intervalMs: 100 },
    );
  }

  /** Asks as one new user after another, and expects exactly `count` of them to win. */
  async expectLeft(count) {
    const before = (await this.wins()).length;
    await eventually(async () => (await this.ask()).body.code === 'sold_out', { intervalMs: 0 });
    await this.drained();
    expect((await this.wins()).length - before).toBe(count);
  }
}
