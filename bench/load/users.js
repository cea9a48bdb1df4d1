const { appendFileSync, closeSync, openSync, readSync } = require('node:fs');
const { createSigner } = require('fast-jwt');

const SIGNING_BATCH = 10_000;
const TOKEN_LIFE_SECONDS = 86_400;

/** Distinct users, whose tokens are signed ahead into a file, one a line, so that sending one costs nothing. */
class Users {
  /** The first user who has not yet taken part in this scenario. */
  next = 0;
  signed = 0;

  constructor(file, secret) {
    this.file = file;
    const sign = createSigner({ key: secret, noTimestamp: true });
    const exp = Math.floor(Date.now() / 1000) + TOKEN_LIFE_SECONDS;
    this.tokenOf = (userId) => sign({ sub: userId, exp });
    this.lineBytes = this.line(0).length;
  }

  rewind() {
    this.next = 0;
  }

  /** Makes sure of tokens for the next `count` users. */
  prepare(count) {
    for (; this.signed < this.next + count; this.signed += SIGNING_BATCH) {
      const lines = Array.from({ length: SIGNING_BATCH }, (_, index) => this.line(this.signed + index));
      appendFileSync(this.file, lines.join(''));
    }
  }

  /** The tokens of `count` new users. */
  take(count) {
    this.prepare(count);
    const bytes = Buffer.alloc(count * this.lineBytes);
    const file = openSync(this.file);
    readSync(file, bytes, { position: this.next * this.lineBytes });
    closeSync(file);
    this.next += count;
    return bytes.toString().trimEnd().split('\n');
  }

  /** Ids have one length, so that lines do, and are scattered, so that they do not append to an index. */
  line(index) {
    const scattered = Math.imul(index, 0x9e3779b1) >>> 0;
    return `${this.tokenOf(`user-${scattered.toString(16).padStart(8, '0')}`)}\n`;
  }
}

module.exports = { Users };
