import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance, FastifyReply, FastifyRequest, RouteHandlerMethod } from 'fastify';
import { Bulkhead, chunks, Outage, withDeadline } from '../../platform';

const PLACES_PER_ROUTE = 10;
/** An answer up to this size costs little more than any other request. */
const SHORT_BYTES = 16_384;
/** Of the process's time, for all longer answers together. */
const SHARE = 1 / 5;
/** A read that took longer was waiting for a server, and not working. */
const MAX_CHARGE_MS = 250;
const SENT_BYTES_PER_MS = 500_000;
const COPIED_BYTES_AT_ONCE = 1_000_000;
const MAX_COPYING_MS = 5_000;
/** Longer than a handler can wait for MySQL. It keeps one that never answers from holding its place. */
const MAX_READ_MS = 15_000;
const COPIED_HEADERS = ['content-type', 'cache-control', 'retry-after'];

/** Starts a route's handler. What it returns or throws is sent, unless it answers by itself. */
type Read = () => unknown;

/**
 * Keeps the reads whose answers can be long, such as lists and files, to a share of the process's time, whatever
 * their parameters. Each route has a few places. A read with a long answer keeps its place for a rest afterwards,
 * in proportion to what it took, so a flood of them queues here and leaves the process to purchases.
 */
export class LongReads {
  private readonly awaitingPayload = new WeakMap<FastifyRequest, (payload: unknown) => void>();
  private chargedUntilMs = 0;
  private restedAtMs = 0;
  private followerCount = 0;

  constructor(
    private readonly fastify: FastifyInstance,
    private readonly maxFollowers: number,
  ) {
    fastify.addHook('onSend', (request, _reply, payload, done) => {
      this.awaitingPayload.get(request)?.(payload);
      done();
    });
  }

  /** For a route whose answer depends on who asks, or on headers. */
  paced(handler: RouteHandlerMethod, maxReadMs?: number): RouteHandlerMethod {
    const places = new Bulkhead(PLACES_PER_ROUTE, 1);
    return (request, reply) => {
      places
        .run(async () => {
          const startedAtMs = performance.now();
          const payload = await this.answer(
            reply,
            () => handler.call(this.fastify, request, reply),
            maxReadMs,
          );
          await this.rest(startedAtMs, sizeOf(payload, reply));
        })
        .catch((error: unknown) => void reply.send(error));
    };
  }

  /** For a route that gives everyone the same JSON. Whoever asks for a URL that is under way gets a copy of its answer. */
  shared(handler: RouteHandlerMethod): RouteHandlerMethod {
    const places = new Bulkhead(PLACES_PER_ROUTE, 1);
    const followersByUrl = new Map<string, FastifyReply[]>();

    const lead = (request: FastifyRequest, reply: FastifyReply) => {
      const followers: FastifyReply[] = [];
      followersByUrl.set(request.url, followers);
      places
        .run(async () => {
          const startedAtMs = performance.now();
          const payload = await this.answer(reply, () => handler.call(this.fastify, request, reply));
          followersByUrl.delete(request.url);
          await this.copy(reply, String(payload), followers, startedAtMs);
        })
        .catch((error: unknown) => {
          followersByUrl.delete(request.url);
          for (const each of [reply, ...followers]) void each.send(error);
        })
        .finally(() => (this.followerCount -= followers.length));
    };

    return (request, reply) => {
      const followers = followersByUrl.get(request.url);
      if (!followers) return lead(request, reply);
      if (this.followerCount >= this.maxFollowers) throw crowded();
      this.followerCount++;
      followers.push(reply);
    };
  }

  /** Resolves with the payload as soon as it is made, so a client that is slow to take it holds no place. */
  private answer(reply: FastifyReply, read: Read, maxReadMs = MAX_READ_MS): Promise<unknown> {
    const made = new Promise((resolve) => this.awaitingPayload.set(reply.request, resolve));
    new Promise((resolve) => resolve(read())).then(
      (result) => void (result !== undefined && reply.send(result)),
      (error: unknown) => void reply.send(error),
    );
    return withDeadline(made, maxReadMs, 'The route');
  }

  /** A few at a time, with a rest in between. */
  private async copy(original: FastifyReply, json: string, followers: FastifyReply[], startedAtMs: number) {
    const body = Buffer.from(json);
    const headers = Object.entries(original.getHeaders()).filter(([name]) => COPIED_HEADERS.includes(name));
    const problem = original.request.refusal && (JSON.parse(json) as object);
    const bodyFor = ({ request }: FastifyReply) => (problem ? { ...problem, requestId: request.id } : body);
    const deadlineMs = performance.now() + MAX_COPYING_MS;
    const resting = this.rest(startedAtMs, body.length);
    for (const some of chunks(followers, Math.ceil(COPIED_BYTES_AT_ONCE / body.length))) {
      const isLate = performance.now() > deadlineMs;
      for (const reply of some) {
        if (isLate) void reply.send(crowded());
        else void reply.code(original.statusCode).headers(Object.fromEntries(headers)).send(bodyFor(reply));
      }
      if (!isLate && body.length > SHORT_BYTES) await this.rest(performance.now(), body.length * some.length);
    }
    await resting;
  }

  /** All routes rest by one clock, so that their shares do not add up. Reads that overlap pay for that time once. */
  private async rest(startedAtMs: number, bytes: number): Promise<void> {
    if (bytes <= SHORT_BYTES) return;
    const nowMs = performance.now();
    const fromMs = Math.max(startedAtMs, this.chargedUntilMs, nowMs - MAX_CHARGE_MS);
    const tookMs = nowMs - fromMs + bytes / SENT_BYTES_PER_MS;
    this.chargedUntilMs = nowMs;
    this.restedAtMs = Math.max(this.restedAtMs, fromMs) + tookMs / SHARE;
    await sleep(Math.max(this.restedAtMs - nowMs, 0));
  }
}

/** A file is a stream, whose size is in its header. */
function sizeOf(payload: unknown, reply: FastifyReply): number {
  if (typeof payload === 'string' || Buffer.isBuffer(payload)) return payload.length;
  return Number(reply.getHeader('content-length') ?? 0);
}

const crowded = () => new Outage('Too many requests are waiting for this answer');
