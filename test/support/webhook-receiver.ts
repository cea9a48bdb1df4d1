import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const newWebhookSecret = () => `whsec_${randomBytes(24).toString('base64')}`;

/** For a test that changes a delivery in SQL: it has failed, and no try is due or under way that would count on top. */
export const IS_BETWEEN_TRIES =
  'failures BETWEEN 1 AND 6 AND dueAt BETWEEN UTC_TIMESTAMP(3) AND UTC_TIMESTAMP(3) + INTERVAL 10 SECOND';

class Receiver {
  secret = newWebhookSecret();
  /** Every request: `{ event, body, headers }`, and `status` once it is answered. */
  tries = [];
  /** Returns `[status, headers]` for an event, or nothing to hold its request open. */
  answer;
  /** For each request that is held open, a function that answers it. */
  held = [];

  server = createServer(async (request, response) => {
    const body = await text(request);
    const attempt = { event: JSON.parse(body), body, headers: request.headers };
    this.tries.push(attempt);
    const reply = (status, headers?) => response.writeHead((attempt.status = status), headers).end();
    const answer = this.answer(attempt.event);
    if (answer) reply(...answer);
    else this.held.push(reply);
  });

  get env() {
    return { WEBHOOK_URL: `http://127.0.0.1:${this.server.address().port}/`, WEBHOOK_SECRET: this.secret };
  }

  hold() {
    this.answer = () => undefined;
  }

  /** Accepts the requests that are held, and all later ones. */
  accept() {
    this.answer = () => [204];
    for (const reply of this.held.splice(0)) reply(204);
  }

  triesFor(sale) {
    return this.tries.filter(({ event }) => event.data.saleId === sale.id);
  }

  /** The ids of the sale's events that were accepted. */
  acceptedFor(sale) {
    return new Set(this.triesFor(sale).flatMap(({ status, event }) => (status === 204 ? [event.id] : [])));
  }
}

/** A host's endpoint, whose answers a test chooses. Call this before `useQiang`. */
export function useWebhookReceiver() {
  const receiver = new Receiver();
  receiver.accept();
  beforeAll(() => once(receiver.server.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => receiver.server.close().closeAllConnections());
  return receiver;
}
