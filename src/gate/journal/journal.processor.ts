import { InjectQueue, OnWorkerEvent, Processor, WorkerHost } from '@nestjs/bullmq';
import { Injectable, Logger } from '@nestjs/common';
import type { Job, Queue } from 'bullmq';
import { type Lane, LANES, PARTITIONS } from '../gate-keys';
import { JournalConsumer } from './journal.consumer';

export const DRAIN_QUEUE = 'drain';

const logger = new Logger('JournalQueue');

/** A job means "drain this lane". It holds no entry, so losing or repeating it is harmless. */
@Injectable()
export class JournalQueue {
  constructor(@InjectQueue(DRAIN_QUEUE) private readonly queue: Queue) {
    queue.on('error', (error) => logger.warn(error.message));
  }

  /** The gate asks for this at most once a second. It is not awaited: adding blocks while Redis is away. */
  call(lane: Lane): void {
    this.queue
      .add(String(lane.partition), lane, { removeOnComplete: true, removeOnFail: true })
      .catch((error: Error) => logger.warn(error.message));
  }
}

@Processor(DRAIN_QUEUE, { concurrency: 2 * PARTITIONS.length * LANES.length })
export class JournalProcessor extends WorkerHost {
  constructor(private readonly consumer: JournalConsumer) {
    super();
  }

  process({ data }: Job<Lane>): Promise<void> {
    return this.consumer.drain(data);
  }

  @OnWorkerEvent('error')
  onError(error: Error): void {
    logger.warn(error.message);
  }
}
