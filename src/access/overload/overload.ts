import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyContextConfig, FastifyInstance, RouteHandlerMethod, RouteOptions } from 'fastify';
import { Bulkhead, Configured, FastLane, refuse, type Settings, SETTINGS } from '../../platform';
import { AcceptFirst } from './accept-first';
import { LongReads } from './long-reads';
import { UserBulkhead } from './user-bulkhead';

const SAMPLE_MS = 100;
/** As long as MySQL's snapshot may last. */
const MAX_REPORT_MS = 600_000;
const OVERLOADED = refuse('try_again', 'The server is overloaded.');

declare module 'fastify' {
  interface FastifyContextConfig {
    ownBulkhead?: boolean;
    paced?: boolean;
  }
}

/** For an operators' route that may wait for long, as for a locked row, and bounds its own use of MySQL. */
export const OwnBulkhead = () => Configured({ ownBulkhead: true });

/** For an operators' report that is both slow to make and long, so that it counts among the long reads. */
export const Paced = () => Configured({ paced: true });

/** Turns users away with 503 before any work is spent on them. Operators, health and metrics always pass. */
@Injectable()
export class Overload implements OnModuleInit, OnModuleDestroy {
  private readonly fastify: FastifyInstance;
  private readonly longReads: LongReads;
  private inFlight = 0;
  private lagging = false;
  private sampler?: NodeJS.Timeout;

  constructor(
    host: HttpAdapterHost,
    private readonly bulkhead: UserBulkhead,
    private readonly fastLane: FastLane,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {
    this.fastify = host.httpAdapter.getInstance<FastifyInstance>();
    this.longReads = new LongReads(this.fastify, settings.overloadRequests);
    // Nest adds the routes before it calls `onModuleInit`.
    this.fastify.addHook('onRoute', (route) => this.assignLane(route));
  }

  onModuleInit(): void {
    const accepting = new AcceptFirst(this.fastify.server);
    this.fastify.addHook('onRequest', (request, reply, done) => {
      if (this.isOverloaded && isForUsers(request.routeOptions)) void reply.send(OVERLOADED);
      else accepting.pass(done);
    });
    this.watchEventLoop();
  }

  onModuleDestroy(): void {
    clearInterval(this.sampler);
  }

  private get isOverloaded(): boolean {
    return this.lagging || this.inFlight >= this.settings.overloadRequests;
  }

  /** A route that says `@FastRoute` or `@Batched` runs at once. Any other waits in a bulkhead for its share of MySQL. */
  private assignLane(route: RouteOptions): void {
    const direct = this.fastLane.handlerOf(route) ?? (route.config?.batched ? route.handler : undefined);
    if (isForUsers(route)) {
      const isPublic = route.config?.callers === 'anyone';
      const unqueued = direct ?? (isPublic ? route.handler : undefined);
      const handler = unqueued ?? this.queued(route.handler, this.bulkhead);
      // Long reads have bounds of their own. If they counted, a flood of them would have purchases shed.
      if (!isRead(route) || !route.config?.long) route.handler = this.counted(handler);
      else route.handler = isPublic ? this.longReads.shared(handler) : this.longReads.paced(handler);
    } else if (isRead(route) && isPageOrFile(route)) {
      route.handler = this.longReads.paced(route.handler);
    } else if (isForOperators(route) && !route.config?.ownBulkhead) {
      // Each route has its own, so that a flood of one request leaves operators all the others.
      route.handler = direct ?? this.queued(route.handler, new Bulkhead(this.settings.mysqlPoolSize));
      if (route.config?.paced) route.handler = this.longReads.paced(route.handler, MAX_REPORT_MS);
    }
  }

  /** A request counts while its handler runs: a slow sender holds no place, and hanging up frees none. */
  private counted(handler: RouteHandlerMethod): RouteHandlerMethod {
    const leave = () => void this.inFlight--;
    return (request, reply) => {
      if (this.inFlight >= this.settings.overloadRequests) return OVERLOADED;
      const handled: unknown = handler.call(this.fastify, request, reply);
      if (!(handled instanceof Promise)) return handled;
      this.inFlight++;
      handled.then(leave, leave);
      return handled;
    };
  }

  private queued(handler: RouteHandlerMethod, bulkhead: Bulkhead): RouteHandlerMethod {
    return (request, reply) => bulkhead.run(() => handler.call(this.fastify, request, reply));
  }

  /** One late sample is a pause, such as a garbage collection. Two in a row are too much work. */
  private watchEventLoop(): void {
    let sampledAtMs = performance.now();
    let wasLate = false;
    this.sampler = setInterval(() => {
      const nowMs = performance.now();
      const late = nowMs - sampledAtMs - SAMPLE_MS > this.settings.overloadDelayMs;
      this.lagging = late && wasLate;
      wasLate = late;
      sampledAtMs = nowMs;
    }, SAMPLE_MS).unref();
  }
}

interface Declared {
  url?: string;
  config?: FastifyContextConfig;
}

const isForOperators = ({ config }: Declared) => Array.isArray(config?.callers);

const isForUsers = (route: Declared) => route.url?.startsWith('/v1/') && !isForOperators(route);

const isPageOrFile = (route: RouteOptions) => !isForOperators(route) && !route.url.startsWith('/health/');

const isRead = ({ method }: RouteOptions) => [method].flat().some((each) => ['GET', 'HEAD'].includes(each));
