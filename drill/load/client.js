const { createSigner } = require('fast-jwt');
const { finish, NO_ANSWER, Sender } = require('../../dist/src/crowd');

const PATIENCE_MS = 90_000;
const TOKEN_LIFE_SECONDS = 7 * 86_400;

/** Sends requests as the contract tells a client to, and writes every exchange into the history. */
class Client {
  #senders = new Map();
  #turn = 0;
  #unfinished = new Set();

  /** `ports` returns those of the API processes that a load balancer would now use. */
  constructor({ env, ports, history }) {
    this.adminToken = env.ADMIN_TOKEN;
    this.sign = createSigner({ key: env.JWT_SECRET, expiresIn: TOKEN_LIFE_SECONDS * 1000 });
    this.ports = ports;
    this.history = history;
  }

  /** The calls that have been made and have no final answer yet, oldest first, each with its `finishing`. */
  get unfinished() {
    return [...this.#unfinished];
  }

  /**
   * Repeats a call while its outcome is unknown, and polls it while it is pending. A call has an `op`,
   * a `path`, and optionally a `method`, a `user` (or else it is an operator's), a `subject`, a `key`,
   * a body `asked`, `respondAsync`, a `port`, `patienceMs`, and `poll`, which makes the call that follows a 202.
   */
  finish(call) {
    const progress = { call, startedAt: Date.now(), tries: 0 };
    this.#unfinished.add(progress);
    progress.finishing = this.#finish(progress).finally(() => this.#unfinished.delete(progress));
    return progress.finishing;
  }

  close() {
    for (const sender of this.#senders.values()) sender.close();
  }

  async #finish(progress) {
    const { call, startedAt } = progress;
    const answer = await finish(call, (next) => this.#exchange(next), {
      lasts: () => Date.now() - startedAt < (call.patienceMs ?? PATIENCE_MS),
      onSetback: (last) => Object.assign(progress, { last, tries: progress.tries + 1 }),
    });
    if (!answer) this.history.add({ op: 'give-up', what: `${call.op} at ${call.path}` });
    return answer ?? NO_ANSWER;
  }

  async #exchange(call) {
    const ports = this.ports();
    const port = call.port ?? ports[this.#turn++ % ports.length];
    if (!ports.includes(port)) return NO_ANSWER;
    if (!this.#senders.has(port)) this.#senders.set(port, new Sender(new URL(`http://127.0.0.1:${port}`)));
    const { op, user, subject, key, intent, asked } = call;
    const sent = { op, user, subject, key, intent, asked, sentAt: Date.now() };
    const token = user ? this.sign({ sub: user }) : this.adminToken;
    const { status, body, code } = await this.#senders.get(port).send(call, token);
    const answer = status < 400 ? { status, body } : { status, code };
    this.history.addExchange({ ...sent, answeredAt: Date.now(), ...answer });
    return answer;
  }
}

module.exports = { Client };
