const { Agent, request } = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');
const { createSigner } = require('fast-jwt');

const ANSWER_TIMEOUT_MS = 15_000;
const PATIENCE_MS = 90_000;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 1_500;
const TOKEN_LIFE_SECONDS = 7 * 86_400;

/** Sends requests as the contract tells a client to, and writes every exchange into the history. */
class Client {
  #agent = new Agent({ keepAlive: true, timeout: ANSWER_TIMEOUT_MS });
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
    this.#agent.destroy();
  }

  async #finish(progress) {
    const { call, startedAt } = progress;
    let next = call;
    while (Date.now() - startedAt < (call.patienceMs ?? PATIENCE_MS)) {
      const answer = await this.#exchange(next);
      const { status, code, body } = answer;
      if (status === 202 && call.poll) next = call.poll(body);
      const isPending = status === 202 || (next.op.startsWith('poll') && body?.status === 'pending');
      if (status > 0 && status < 500 && !isPending) return answer;
      progress.last = isPending ? 'pending' : (code ?? 'no answer');
      await sleep(Math.min(FIRST_PAUSE_MS * 2 ** progress.tries++, LONGEST_PAUSE_MS));
    }
    this.history.add({ op: 'give-up', what: `${next.op} at ${next.path}` });
    return { status: 0 };
  }

  async #exchange(call) {
    const ports = this.ports();
    const port = call.port ?? ports[this.#turn++ % ports.length];
    if (!ports.includes(port)) return { status: 0 };
    const sentAt = Date.now();
    const { status, text } = await this.#send(call, port);
    const parsed = text && JSON.parse(text);
    const answer = status < 400 ? { status, body: parsed } : { status, code: parsed.code };
    const { op, user, subject, key, intent, asked } = call;
    this.history.addExchange({
      op,
      user,
      subject,
      key,
      intent,
      asked,
      sentAt,
      answeredAt: Date.now(),
      ...answer,
    });
    return answer;
  }

  /** Status 0 means that no whole answer came, so the request may or may not have taken effect. */
  #send({ method = 'POST', path, user, key, asked, respondAsync }, port) {
    const headers = { authorization: `Bearer ${user ? this.sign({ sub: user }) : this.adminToken}` };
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
      outgoing.end(typeof asked === 'string' ? asked : asked && JSON.stringify(asked));
    });
  }
}

module.exports = { Client };
