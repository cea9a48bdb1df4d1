// A model of the gate's protocol for one sale with a limit of one unit a user. It shares no code with the service.
// Every message can be late, and all but those to MySQL can be lost. Redis can be flushed or rolled back at any step.

const [USERS, LEASE, FRESH] = [5, 6, 40];

/** Each is a guard of the real protocol, which a control takes out. */
export const GUARDS = {
  'settlement counts the stock again': 'oversold',
  'a rejection is committed': 'a rejected entry won',
  'a late lock counts the stock again': 'oversold',
  'a late lock looks for a rejection': 'a rejected entry won',
  'a late lock looks whether the sale is quiet': 'a winner was refused',
  "a unique key guards a newcomer's holding": 'a user won twice',
  'a refusal is confirmed against MySQL': 'a winner was refused',
  'a lease needs a whole list of winners': 'a winner was refused',
  'a reopened sale is kept quiet': 'a winner was refused',
  'a gate keeps the newer image': 'an image went back',
  'an outcome brings its image': 'a win was counted nowhere',
  'an entry is released only if it is pending': 'the deductions were not those of the pending entries',
  'a request waits for pending entries': 'sold out with a unit free',
  'reconciliation replaces an image that is ahead': 'a unit stayed unsold',
  'a gate that is behind is pushed again': 'a unit stayed unsold',
};

export class Violation extends Error {}

function must(isTrue, message) {
  if (!isTrue) throw new Violation(message);
}

const emptyRedis = () => ({
  image: undefined,
  pushedAt: 0,
  pending: {},
  deducted: 0,
  holders: [],
  journal: [],
});

export class World {
  now = 0;
  mysql = { version: 0, free: 0, quietUntil: 0, outcomes: {}, orders: [] };
  redis = emptyRedis();
  /** What is on its way. Each has `run`, and `isLossy` if it can be lost or repeated. */
  messages = [];
  /** Of two API processes. */
  leases = [];
  snapshots = [];
  rejected = new Set();
  /** How often each interesting thing happened, so that a run in which nothing does cannot pass. */
  seen = {};
  /** No fault has happened, so the gate has no excuse for an early `sold_out`. */
  isHealthy = true;
  private lastId = 0;

  constructor(
    private readonly random,
    private readonly without,
  ) {
    this.mysql.free = this.pick([2, 3]);
  }

  has = (guard) => guard !== this.without;
  pick = (items) => items[Math.floor(this.random() * items.length)];
  note = (what) => (this.seen[what] = (this.seen[what] ?? 0) + 1);
  send = (run, isLossy = false) => this.messages.push({ run, isLossy });
  imageNow = () => ({ version: this.mysql.version, free: this.mysql.free });
  holds = (user) => this.mysql.orders.find((order) => order.user === user && order.isOpen);
  hasEverWon = (user) => this.mysql.orders.some((order) => order.user === user);

  // The API

  ask(user = Math.floor(this.random() * USERS)) {
    const request = { id: ++this.lastId, user, earlierWin: this.holds(user), process: this.pick([0, 1]) };
    if (this.leaseCovers(request)) return this.refuse(request, 'from memory');
    this.send(() => this.admit(request));
  }

  leaseCovers({ process, user }) {
    const lease = this.leases[process];
    return lease && this.now < lease.endsAt && !lease.winners.includes(user);
  }

  refuse(request, how) {
    this.note(`refused ${how}`);
    must(!request.earlierWin?.isOpen, 'a winner was refused');
  }

  confirmRefusal(request) {
    if (request.isLookedUp || !this.has('a refusal is confirmed against MySQL'))
      return this.refuse(request, 'by the gate');
    this.send(() =>
      this.hasEverWon(request.user) ? this.lookUp(request) : this.refuse(request, 'after a look-up'),
    );
  }

  lookUp(request) {
    if (this.holds(request.user)) return this.note('repeated a win');
    this.send(() => this.admit({ ...request, isLookedUp: true }));
  }

  takeLease(process = this.pick([0, 1])) {
    if (this.mysql.free > 0) return;
    const [endsAt, all] = [this.now + LEASE, this.mysql.orders.map(({ user }) => user)];
    const winners = this.has('a lease needs a whole list of winners') ? all : all.slice(0, -1);
    this.send(() => (this.leases[process] = { endsAt, winners }), true);
  }

  // Redis

  admit(request) {
    const { redis } = this;
    const { id, user } = request;
    const again = () => this.send(() => this.admit({ ...request, isLookedUp: false }), true);
    if (!redis.image) return this.send(() => (this.push(this.imageNow()), again()));
    if (redis.pending[user]) return again();
    if (redis.holders.includes(user) && !request.isLookedUp) return this.send(() => this.lookUp(request));
    if (redis.image.free - redis.deducted > 0) {
      Object.assign(redis, { deducted: redis.deducted + 1, pending: { ...redis.pending, [user]: id } });
      redis.holders.push(user);
      redis.journal.push({ id, user });
      // Its reply is lost, so it takes the direct path too.
      if (!this.isHealthy && this.random() < 0.1) this.send(() => this.settle({ id, user }));
      return;
    }
    if (redis.image.free > 0 && this.has('a request waits for pending entries')) return again();
    if (this.now - redis.pushedAt > FRESH && this.has('a gate that is behind is pushed again'))
      return this.send(() => (this.push(this.imageNow()), again()));
    const isCurrent = redis.image.version === this.mysql.version;
    must(!(this.isHealthy && isCurrent && this.mysql.free > 0), 'sold out with a unit free');
    this.confirmRefusal(request);
  }

  push(image, wrongVersion?) {
    this.send(() => this.takeImage(image, wrongVersion), true);
  }

  takeImage(image, wrongVersion?) {
    const held = this.redis.image;
    const isOlder = held && image.version < held.version && held.version !== wrongVersion;
    if (!isOlder || !this.has('a gate keeps the newer image'))
      Object.assign(this.redis, { image, pushedAt: this.now });
    must(!isOlder || this.redis.image === held, 'an image went back');
  }

  finish({ id, user }, image) {
    const { redis } = this;
    redis.journal = redis.journal.filter((entry) => entry.id !== id);
    if (this.has('an outcome brings its image')) this.takeImage(image);
    must(redis.image?.version >= image.version, 'a win was counted nowhere');
    if (redis.pending[user] !== id && this.has('an entry is released only if it is pending')) return;
    if (redis.pending[user] === id) delete redis.pending[user];
    redis.deducted--;
  }

  // MySQL

  /** Returns whether the entry has an outcome now. */
  settle({ id, user }) {
    const { mysql } = this;
    if (this.now < mysql.quietUntil) return false;
    if (mysql.outcomes[id]) return true;
    const isWin = !this.holds(user) && (mysql.free > 0 || !this.has('settlement counts the stock again'));
    if (isWin || this.has('a rejection is committed')) mysql.outcomes[id] = true;
    if (!isWin) return this.rejected.add(id) && this.note('rejected');
    return this.win({ id, user });
  }

  /** A batch that locks last may have read anything, so its guards must be enough. If one fails, it settles as usual. */
  commitUnlocked({ id, user }) {
    const { mysql } = this;
    const failures = {
      'a late lock counts the stock again': mysql.free <= 0,
      'a late lock looks for a rejection': this.rejected.has(id) && mysql.outcomes[id],
      'a late lock looks whether the sale is quiet': this.now < mysql.quietUntil,
      "a unique key guards a newcomer's holding": this.hasEverWon(user),
    };
    if (Object.entries(failures).some(([guard, fails]) => fails && this.has(guard)))
      return this.settle({ id, user });
    mysql.outcomes[id] = true;
    this.note('won with a late lock');
    return this.win({ id, user });
  }

  win({ id, user }) {
    const { mysql } = this;
    must(!this.rejected.has(id), 'a rejected entry won');
    must(!this.holds(user), 'a user won twice');
    mysql.orders.push({ user, isOpen: true });
    Object.assign(mysql, { free: mysql.free - 1, version: mysql.version + 1 });
    must(mysql.free >= 0, 'oversold');
    return this.note('won');
  }

  /** Any entry, since one may be set aside. Two workers may take the same. */
  consume(entry = this.pick(this.redis.journal)) {
    if (!entry) return;
    const locksLast = this.random() < 0.5;
    this.send(() => {
      if (!(locksLast ? this.commitUnlocked(entry) : this.settle(entry))) return;
      const image = this.imageNow();
      this.send(() => this.finish(entry, image), true);
    });
  }

  cancel() {
    const { mysql } = this;
    const order = this.pick(mysql.orders.filter(({ isOpen }) => isOpen));
    if (!order) return;
    if (mysql.free === 0 && this.has('a reopened sale is kept quiet')) mysql.quietUntil = this.now + LEASE;
    order.isOpen = false;
    Object.assign(mysql, { free: mysql.free + 1, version: mysql.version + 1 });
    this.push(this.imageNow());
  }

  reconcile() {
    const seen = this.redis.image?.version;
    this.send(() => {
      const image = this.imageNow();
      const guard =
        seen > image.version
          ? 'reconciliation replaces an image that is ahead'
          : 'a gate that is behind is pushed again';
      if (seen !== image.version && this.has(guard)) this.push(image, seen);
    });
  }

  // What can go wrong

  faults = {
    flush: () => (this.redis = emptyRedis()),
    snapshot: () => this.snapshots.push(structuredClone(this.redis)),
    rollBack: () => (this.redis = structuredClone(this.pick(this.snapshots) ?? this.redis)),
    winAroundTheGate: () => this.settle({ id: ++this.lastId, user: Math.floor(this.random() * USERS) }),
    // As if MySQL had lost the commits that this image came from.
    imageAhead: () => (this.redis.image = { version: this.mysql.version + 1_000, free: 0 }),
    lose: () => (this.messages = this.messages.filter(({ isLossy }) => !isLossy || this.random() < 0.5)),
    repeat: () => this.messages.push(...this.messages.filter(({ isLossy }) => isLossy).slice(0, 2)),
  };

  // Running

  deliver(index = Math.floor(this.random() * this.messages.length)) {
    this.messages.splice(index, 1)[0]?.run();
    const { pending, deducted } = this.redis;
    must(Object.keys(pending).length === deducted, 'the deductions were not those of the pending entries');
  }

  step(withFaults) {
    const dice = this.random();
    if (dice < 0.6) this.deliver();
    else if (dice < 0.7) this.ask();
    else if (dice < 0.79) this.consume();
    else if (dice < 0.85) this.takeLease();
    else if (dice < 0.875) this.cancel();
    else if (dice < 0.885) this.reconcile();
    else if (dice < 0.95 || !withFaults) this.now++;
    else {
      this.isHealthy = false;
      this.pick(Object.values(this.faults))();
    }
  }

  /** The faults are over. Newcomers must then get every unit, and the journal must empty. */
  recover() {
    for (let round = 0; round < 20; round++) {
      this.now += LEASE;
      this.reconcile();
      if (round < 15) this.ask(USERS + round);
      for (const entry of this.redis.journal) this.consume(entry);
      for (let left = 10 * this.messages.length + 20; left > 0; left--) this.deliver(0);
    }
    must(this.mysql.free === 0, 'a unit stayed unsold');
    must(this.redis.journal.length === 0, 'an entry stayed pending');
  }
}
