import { Webhook } from 'standardwebhooks';
import { currentTrace } from '../platform';
import type { EventView } from './events.view';
import { retryAfterSeconds } from './retries';

const TIMEOUT_MS = 15_000;
const GONE = 410;
/** The statuses at which Standard Webhooks asks a sender to slow down. */
const OVERLOADED = [429, 502, 504];

export type Reply =
  | { outcome: 'delivered' | 'gone' }
  | {
      outcome: 'failed';
      /** What went wrong, in words that never hold the URL: it may carry a secret. */
      trouble: string;
      overloaded?: boolean;
      askedSeconds?: number;
    };

/** Posts events to the host's endpoint, signed as the Standard Webhooks specification says. */
export class Receiver {
  private readonly signers: Webhook[];

  /** Each secret signs every request, so the host can change from one to another at any moment. */
  constructor(
    private readonly url: string,
    secrets: string[],
  ) {
    this.signers = secrets.map((secret) => new Webhook(secret));
  }

  async post(event: EventView): Promise<Reply> {
    const [body, now, traceparent] = [JSON.stringify(event), new Date(), currentTrace()];
    try {
      const response = await fetch(this.url, {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          'webhook-id': event.id,
          'webhook-timestamp': String(Math.floor(now.getTime() / 1_000)),
          'webhook-signature': this.signers.map((signer) => signer.sign(event.id, now, body)).join(' '),
          ...(traceparent && { traceparent }),
        },
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      await response.body?.cancel();
      return replyOf(response);
    } catch (error) {
      const trouble = (error as { cause?: { code?: string } }).cause?.code ?? (error as Error).name;
      return { outcome: 'failed', trouble };
    }
  }
}

function replyOf({ ok, status, headers }: Response): Reply {
  if (ok) return { outcome: 'delivered' };
  if (status === GONE) return { outcome: 'gone' };
  const askedSeconds = retryAfterSeconds(headers.get('retry-after'), new Date());
  const overloaded = OVERLOADED.includes(status) || askedSeconds > 0;
  return { outcome: 'failed', trouble: `status ${status}`, overloaded, askedSeconds };
}
