import { InjectQueue, OnWorkerEvent, Processor, WorkerHost } from '@nestjs/bullmq';
import { Inject, Logger } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import type { Job, Queue } from 'bullmq';
import { Webhook } from 'standardwebhooks';
import { SETTINGS, type Settings, SetupError } from '../platform';
import { type Attempt, Deliveries } from './deliveries';
import type { EventView } from './events.view';

export const WEBHOOK_QUEUE = 'webhooks';

const TIMEOUT_MS = 15_000;
const MAX_QUEUED = 500;
/** After this many failures in a row the receiver counts as down, and gets only a few tries a second. */
const DOWN_AFTER_FAILURES = 50;
const MAX_QUEUED_WHILE_DOWN = 5;

/** Pushes events to `WEBHOOK_URL`, at least once each, signed as Standard Webhooks. */
@Processor(WEBHOOK_QUEUE, { concurrency: 20 })
export class Webhooks extends WorkerHost {
  private readonly logger = new Logger(Webhooks.name);
  private readonly receiver?: { url: string; signer: Webhook };
  private failuresInARow = 0;

  constructor(
    private readonly deliveries: Deliveries,
    @InjectQueue(WEBHOOK_QUEUE) private readonly queue: Queue<Attempt>,
    @Inject(SETTINGS) { webhookUrl, webhookSecret }: Settings,
  ) {
    super();
    queue.on('error', (error) => this.onError(error));
    if (!webhookUrl) return;
    if (!webhookSecret) throw new SetupError('WEBHOOK_SECRET is required with WEBHOOK_URL');
    this.receiver = { url: webhookUrl, signer: new Webhook(webhookSecret) };
  }

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async enqueueDue(): Promise<void> {
    if (!this.receiver) return;
    const most = this.failuresInARow < DOWN_AFTER_FAILURES ? MAX_QUEUED : MAX_QUEUED_WHILE_DOWN;
    const room = most - (await this.queue.getWaitingCount());
    if (room <= 0) return;
    const attempts = await this.deliveries.takeDue(room);
    await this.queue.addBulk(
      attempts.map((data) => ({
        name: data.event.type,
        data,
        // One that still waits when its lease ends is not queued twice.
        opts: {
          jobId: `event-${data.position}-${data.failures}`,
          removeOnComplete: true,
          removeOnFail: true,
        },
      })),
    );
  }

  async process({ data: attempt }: Job<Attempt>): Promise<void> {
    const trouble = await this.send(attempt.event);
    this.failuresInARow = trouble ? this.failuresInARow + 1 : 0;
    if (trouble) this.logger.warn(`A webhook failed: ${trouble}`);
    await this.deliveries.report(attempt, !trouble);
  }

  @OnWorkerEvent('error')
  onError(error: Error): void {
    this.logger.warn(error.message);
  }

  /** Returns what went wrong, in words that never hold the URL: it may carry a secret. */
  private async send(event: EventView): Promise<string | undefined> {
    if (!this.receiver) return 'this worker has no WEBHOOK_URL';
    const [body, now] = [JSON.stringify(event), new Date()];
    try {
      const response = await fetch(this.receiver.url, {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          'webhook-id': event.id,
          'webhook-timestamp': String(Math.floor(now.getTime() / 1_000)),
          'webhook-signature': this.receiver.signer.sign(event.id, now, body),
        },
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      await response.body?.cancel();
      return response.ok ? undefined : `status ${response.status}`;
    } catch (error) {
      return (error as { cause?: { code?: string } }).cause?.code ?? (error as Error).name;
    }
  }
}
