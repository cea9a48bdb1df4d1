import { InjectQueue, OnWorkerEvent, Processor, WorkerHost } from '@nestjs/bullmq';
import { Inject, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import type { Job, Queue } from 'bullmq';
import {
  during,
  present,
  resumeTrace,
  type Role,
  ROLE,
  SETTINGS,
  type Settings,
  SetupError,
} from '../platform';
import { DeliveriesService, type DueDelivery } from './deliveries.service';
import { Pace } from './pace';
import { Receiver, type Reply } from './receiver';

export const WEBHOOK_QUEUE = 'webhooks';

/** The queue is filled up to this once a second, or up to `WEBHOOK_CONCURRENCY` if that is more. */
const QUEUED = 500;

const troubleOf = (reply: Reply) =>
  reply.outcome === 'failed' ? reply.trouble : reply.outcome === 'gone' ? 'status 410' : undefined;

/** Pushes events to `WEBHOOK_URL`, at least once each. */
@Processor(WEBHOOK_QUEUE, { autorun: false })
export class WebhooksProcessor extends WorkerHost implements OnApplicationBootstrap {
  private readonly logger = new Logger(WebhooksProcessor.name);
  private readonly receiver?: Receiver;
  private readonly pace: Pace;
  /**
   * Whether webhooks are stopped. MySQL has the real flag, and this copy holds back the jobs that were already
   * queued.
   */
  private stopped = false;

  constructor(
    private readonly deliveries: DeliveriesService,
    @InjectQueue(WEBHOOK_QUEUE) private readonly queue: Queue<DueDelivery>,
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(ROLE) private readonly role: Role,
  ) {
    super();
    const { webhookUrl, webhookSecret, webhookConcurrency } = settings;
    queue.on('error', (error) => this.onError(error));
    this.pace = new Pace(Math.max(QUEUED, webhookConcurrency));
    if (!webhookUrl) return;
    if (!webhookSecret) throw new SetupError('WEBHOOK_SECRET is required with WEBHOOK_URL');
    this.receiver = new Receiver(webhookUrl, webhookSecret);
  }

  /** A decorator cannot read a setting, so the worker is started here. */
  onApplicationBootstrap(): void {
    if (this.role === 'api' || !this.receiver) return;
    this.worker.concurrency = this.settings.webhookConcurrency;
    this.worker.run().catch((error: Error) => this.onError(error));
  }

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async enqueueDue(): Promise<void> {
    if (!this.receiver) return;
    const room = this.pace.nextSecond() - (await this.queue.getWaitingCount());
    if (room <= 0) return;
    const deliveries = await this.deliveries.takeDue(room);
    this.stopped = deliveries === 'stopped';
    if (deliveries === 'stopped') return;
    await this.queue.addBulk(
      deliveries.map((data) => ({
        name: data.event.type,
        data,
        // The job id keeps a delivery from being queued twice if its lease ends while it is still waiting.
        opts: {
          jobId: `event-${data.position}-${data.failures}`,
          removeOnComplete: true,
          removeOnFail: true,
        },
      })),
    );
  }

  async process({ data: delivery }: Job<DueDelivery>): Promise<void> {
    if (this.stopped) return this.deliveries.report(delivery, { outcome: 'unsent' });
    const { event, trace } = delivery;
    const reply = await during(
      resumeTrace(trace, `webhook ${event.type}`, 'client'),
      () => present(this.receiver).post(event),
      (each) => ({ 'qiang.event_id': event.id, 'error.type': troubleOf(each) }),
    );
    this.pace.note(reply);
    if (reply.outcome === 'failed') this.logger.warn(`A webhook failed: ${reply.trouble}`);
    await this.deliveries.report(delivery, reply);
    if (reply.outcome !== 'gone') return;
    this.stopped = true;
    this.logger.error('The receiver answered 410, so webhooks stop until POST /v1/admin/webhooks/resume.');
  }

  @OnWorkerEvent('error')
  onError(error: Error): void {
    this.logger.warn(error.message);
  }
}
