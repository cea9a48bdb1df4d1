import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { isChange, type Operator } from '../access';
import { isRecord } from '../platform';
import type { Action } from './action.entity';
import { ActionLog, type Intent, type Outcome } from './action-log';

/** Logs every request of an operator that may change something, whichever route it is for. */
@Injectable()
export class ActionRecorder implements OnModuleInit {
  private readonly begun = new WeakMap<FastifyRequest, Action>();

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly log: ActionLog,
  ) {}

  onModuleInit(): void {
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();

    // Every claim and purchase passes these hooks, so they make no promise unless there is work.
    fastify.addHook('preHandler', (request, _reply, done) => {
      if (!request.operator || !isChange(request) || request.is404) return done();
      this.log.begin(intentOf(request, request.operator)).then((action) => {
        this.begun.set(request, action);
        done();
      }, done);
    });

    fastify.addHook('onSend', (request, reply, payload, done) => {
      const action = request.operator && this.begun.get(request);
      if (!action) return done();
      const isJson = /json/.test(String(reply.getHeader('content-type')));
      void this.log.complete(action, outcomeOf(reply.statusCode, isJson && payload)).then(() => done());
    });
  }
}

function intentOf(request: FastifyRequest, { name }: Operator): Intent {
  const inPath = request.params as Record<string, string>;
  return {
    operator: name,
    method: request.method,
    route: request.routeOptions.url ?? '',
    target: Object.values(inPath)[0],
    params: { ...(request.query as object), ...inPath },
    body: request.body,
  };
}

function outcomeOf(status: number, json: unknown): Outcome {
  const answer: unknown = typeof json === 'string' && json !== '' ? JSON.parse(json) : undefined;
  if (!isRecord(answer)) return { status };
  return { status, id: answer.id, code: typeof answer.code === 'string' ? answer.code : undefined };
}
