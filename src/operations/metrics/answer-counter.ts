import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Counter, Histogram } from 'prom-client';
import { AttemptRecorder } from '../../attempts';
import { isRehearsed } from '../../platform';
import { RefusalTotals } from '../../reports';
import { ActivityService } from './activity.service';

/** By operation and outcome. Counts wait here until a scrape, because prom-client builds a key at every call. */
const unreported = new Map<string, Map<string, number>>();
const SUCCESSES: Record<number, string> = { 200: 'repeat', 201: 'won', 202: 'pending' };

new Counter({
  name: 'qiang_answers_total',
  help: 'Claims, purchases, tickets, places and taps by outcome: won, repeat, pending, miss, or the code of the refusal.',
  labelNames: ['operation', 'outcome'],
  collect() {
    for (const [operation, counts] of unreported)
      for (const [outcome, count] of counts) this.inc({ operation, outcome }, count);
    unreported.clear();
  },
});
const latency = new Histogram({
  name: 'qiang_win_seconds',
  help: 'How long a claim or purchase took that was answered 201 or 202.',
  labelNames: ['operation'],
  buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5],
});
const failures = new Counter({
  name: 'qiang_server_errors_total',
  help: 'Answers with a status of 500 or more, on any route.',
  labelNames: ['status'],
});
// Prometheus sees no increase in a series that first appears at 1.
for (const status of [500, 503]) failures.inc({ status }, 0);

interface Body {
  code?: string;
  won?: boolean | null;
}

/** Counts every answer of a route that says `@CountedAs`, whichever layer gave it. */
@Injectable()
export class AnswerCounter implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly activity: ActivityService,
    private readonly refusals: RefusalTotals,
    private readonly attempts: AttemptRecorder,
  ) {}

  onModuleInit(): void {
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();
    // The platform's hook has run by now, so the status is final and a refusal is a problem document.
    fastify.addHook('preSerialization', (request, reply, body: Body, done) => {
      if (reply.statusCode >= 500) failures.inc({ status: reply.statusCode });
      if (request.method === 'POST') this.count(request, reply, body);
      done(null, body);
    });
  }

  private count(request: FastifyRequest, reply: FastifyReply, body: Body): void {
    const { operation } = request.routeOptions.config;
    if (!operation) return;
    const outcome = body.won === false ? 'miss' : (SUCCESSES[reply.statusCode] ?? body.code ?? '');
    const won = outcome === 'won' || outcome === 'pending';
    const counts = unreported.get(operation) ?? new Map<string, number>();
    unreported.set(operation, counts.set(outcome, (counts.get(outcome) ?? 0) + 1));
    if (won) latency.observe({ operation }, reply.elapsedTime / 1_000);
    const { id } = request.params as { id: string };
    if (isRehearsed(id)) return;
    const [{ caller }, { statusCode: status }] = [request, reply];
    const isRefused = caller && status >= 400 && status < 500 && status !== 404;
    if (isRefused && !request.isRejectionStored) this.attempts.note(id, outcome, caller.userId);
    // A room has the id of a sale, whose wins and refusals are its purchases'.
    if (operation === 'place') return;
    if (won || outcome === 'miss' || status === 409 || status === 429)
      this.activity.count(id.slice(0, 32), won ? 'wins' : 'refusals');
    if (operation !== 'claim' && (isRefused || outcome === 'miss')) this.refusals.count(id, outcome);
  }
}
