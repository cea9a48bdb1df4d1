const { once } = require('node:events');
const { createServer } = require('node:http');
const { unescape } = require('node:querystring');
const { text } = require('node:stream/consumers');
const { HOUR } = require('./formats');
const { RateWindow } = require('./rate-window');

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

/**
 * A provider's side of the wire, with its faults. A request is `{ method, url, headers, body }` and an answer
 * `{ status, headers, body }`. A subclass supplies:
 *
 * - `refuseStranger(request)`: an answer, if the signature or key is wrong
 * - `route(request)`: `{ operation, act }`, where `act()` takes effect and gives the answer
 * - `failure(fault, request)`: its own answer for '429' or '500'
 * - `acknowledges(status, body)`: whether the merchant's answer ends the retries of a notification
 */
class ProviderServer {
  calls = {
    start: 0,
    query: 0,
    close: 0,
    refund: 0,
    'refund-query': 0,
    statement: 0,
    dispute: 0,
    check: 0,
    payout: 0,
    'payout-query': 0,
  };
  /** More calls than this in any second get a 429, and are counted in `limited`. */
  callsPerSecond = 150;
  limited = 0;
  #window = new RateWindow();
  badSignatures = 0;
  patienceMs = 10_000;
  /** Gives an operation's fault, if any: '429', '500', 'hang' (not done) or 'lost' (done, and not answered). */
  meddle = () => undefined;

  async start() {
    // Closing idle connections would race with their reuse, and be a fault that nobody asked for.
    this.server = createServer({ keepAliveTimeout: HOUR }, (incoming, outgoing) =>
      this.serve(incoming, outgoing),
    );
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.server.address().port}`;
  }

  async stop() {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  async serve(incoming, outgoing) {
    const body = await text(incoming).catch(() => null);
    if (body === null) return;
    const request = {
      method: incoming.method,
      url: new URL(incoming.url, this.url),
      headers: incoming.headers,
      body,
    };
    const send = (answer) => outgoing.writeHead(answer.status, answer.headers).end(answer.body);

    const refusal = this.refuseStranger(request);
    if (refusal) {
      this.badSignatures++;
      return send(refusal);
    }
    const route = this.route(request);
    if (!route) return send({ status: 501, body: 'The stand-in does not serve this request' });
    this.calls[route.operation]++;
    if (this.#window.isFull(this.callsPerSecond)) {
      this.limited++;
      return send(this.failure('429', request));
    }
    this.#window.add();
    const fault = await this.meddle?.(route.operation);
    if (fault === 'hang') return;
    if (fault && fault !== 'lost') return send(this.failure(fault, request));
    const answer = route.act();
    return fault ? outgoing.destroy() : send(answer);
  }

  /** Looks a request up in rows of `[pattern, operation, action]`. `part` is what the pattern captured. */
  match(routes, { method, url }) {
    for (const [pattern, operation, action] of routes) {
      const found = pattern.exec(`${method} ${url.pathname}`);
      if (found) return { operation, action, part: unescape(found[1] ?? '') };
    }
    return {};
  }

  /** The status is null if the merchant was out of reach or too slow. */
  async deliver(notification, url) {
    if (!LOOPBACK.includes(new URL(url).hostname)) throw new Error(`${url} is not on this machine`);
    const options = {
      method: 'POST',
      redirect: 'manual',
      signal: AbortSignal.timeout(this.patienceMs),
      ...notification.request(),
    };
    try {
      const answer = await fetch(url, options);
      return { status: answer.status, acknowledged: this.acknowledges(answer.status, await answer.text()) };
    } catch {
      return { status: null, acknowledged: false };
    }
  }
}

module.exports = { ProviderServer };
