const { createHash } = require('node:crypto');

/** A repeatable stream of choices. Streams with different names do not disturb each other. */
class Random {
  #drawn = 0;

  constructor(seed, name) {
    this.prefix = `${seed}:${name}:`;
  }

  /** From 0 up to, and not including, 1. */
  fraction() {
    return createHash('sha1').update(`${this.prefix}${this.#drawn++}`).digest().readUInt32BE() / 2 ** 32;
  }

  /** A whole number, both ends included. */
  between(least, most) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  chance(probability) {
    return this.fraction() < probability;
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  shuffled(items) {
    const left = [...items];
    return items.map(() => left.splice(this.between(0, left.length - 1), 1)[0]);
  }
}

module.exports = { Random };
