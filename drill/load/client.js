const { Agent, request } = require('node:http');
const { createSigner } = require('fast-jwt');
const { until } = require('../until');

const ANSWER_TIMEOUT_MS = 15_000;
const PATIENCE_MS = 90_000;
const TOKEN_LIFE_SECONDS = 7 * 86_400;

/** Sends requests as the contract tells a client to, and writes every exchange into the history. */
class Client {
  #agent = new Agent({ keepAlive: true, timeout: ANSWER_TIMEOUT_MS });
  #tokens = new Map();
  #turn = 0;
  #unfinished = new Set();

  /** `ports` returns those of the API processes that a load balancer would now use. */
  constructor({ env, ports, history }) {
    this.adminToken = env.ADMIN_TOKEN;
    this.sign = createSigner({ key: env.JWT_SECRET, expiresIn: TOKEN_LIFE_SECONDS * 1000 });
    this.ports = ports;
    this.history = history;
  }

  /** The calls that have been made and have no final answer yet. */
  get unfinished() {
    return [...this.#unfinished];
  }

  /**
   * Repeats a call while its outcome is unknown, and polls it while it is pending. A call has an `op`,
   * a `path`, and optionally a `method`, a `user` (or else it is an operator's), a `subject`, a `key`,
   * a body `asked`, `respondAsync`, a `port`, and `poll`, which makes the call that follows a 202.
   */
  finish(call) {
    const finishing = this.#finish(call).finally(() => this.#unfinished.delete(finishing));
    this.#unfinished.add(finishing);
    return finishing;
  }

  close() {
    this.#agent.destroy();
  }

  async #finish(call) {
    let next = call;
    const final = await until(PATIENCE_MS, async () => {
      const answer = await this.#exchange(next);
      if (answer.status === 202) next = call.poll(answer.body);
      const isPending =
        answer.status === 202 || (next.op.startsWith('poll') && answer.body?.status === 'pending');
      return answer.status > 0 && answer.status < 500 && !isPending && answer;
    });
    if (!final) this.history.add({ op: 'give-up', what: `${next.op} at ${next.path}` });
    return final ?? { status: 0 };
  }

  async #exchange(call) {
    const ports = this.ports();
    const port = call.port ?? ports[this.#turn++ % ports.length];
    if (!ports.includes(port)) return { status: 0 };
    const sentAt = Date.now();
    const { status, text } = await this.#send(call, port);
    const parsed = text && JSON.parse(text);
    const answer = status < 400 ? { status, body: parsed } : { status, code: parsed.code };
    const { op, user, subject, key, asked } = call;
    this.history.addExchange({ op, user, subject, key, asked, sentAt, answeredAt: Date.now(), ...answer });
    return answer;
  }

  /** Status 0 means that no whole answer came, so the request may or may not have taken effect. */
  #send({ method = 'POST', path, user, key, asked, respondAsync }, port) {
    const headers = { authorization: `Bearer ${user ? this.#tokenOf(user) : this.adminToken}` };
    if (key) headers['idempotency-key'] = key;
    if (asked) headers['content-type'] = 'application/json';
    if (respondAsync) headers.prefer = 'respond-async';
    return new Promise((resolve) => {
      const unanswered = () => resolve({ status: 0 });
      const outgoing = request({ host: '127.0.0.1', port, method, path, headers, agent: this.#agent });
      outgoing.on('error', unanswered).on('timeout', () => outgoing.destroy());
      outgoing.on('response', (response) => {
        let text = '';
        response.setEncoding('utf8').on('data', (chunk) => (text += chunk));
        response.on('error', unanswered).on('end', () => resolve({ status: response.statusCode, text }));
      });
      outgoing.end(asked && JSON.stringify(asked));
    });
  }

  #tokenOf(user) {
    if (!this.#tokens.has(user)) this.#tokens.set(user, this.sign({ sub: user }));
    return this.#tokens.get(user);
  }
}

module.exports = { Client };
