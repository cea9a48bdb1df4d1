const { createWriteStream } = require('node:fs');
const { finished } = require('node:stream/promises');

const RECENT = 200;

/** Everything that clients saw, one JSON object a line. Only the counts stay in memory. */
class History {
  sent = 0;
  /** Requests that got an answer. */
  answered = 0;
  /** By a refusal's code, or else the status. */
  outcomes = new Map();
  #waitsMs = [];

  constructor(path) {
    this.path = path;
    this.file = createWriteStream(path);
  }

  addExchange(exchange) {
    const outcome = exchange.code ?? (exchange.status || 'no answer');
    this.outcomes.set(outcome, (this.outcomes.get(outcome) ?? 0) + 1);
    this.#waitsMs[this.sent++ % RECENT] = exchange.answeredAt - exchange.sentAt;
    if (exchange.status) this.answered++;
    this.add(exchange);
  }

  /** The median of the latest requests. */
  get recentWaitMs() {
    return this.#waitsMs.toSorted((a, b) => a - b)[this.#waitsMs.length >> 1] ?? 0;
  }

  add(record) {
    if (this.file.writable) this.file.write(`${JSON.stringify(record)}\n`);
  }

  close() {
    return finished(this.file.end());
  }
}

module.exports = { History };
