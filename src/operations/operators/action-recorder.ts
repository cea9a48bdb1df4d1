import { hash } from 'node:crypto';
import { inspect } from 'node:util';
import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { isChange, type Operator } from '../../access';
import { Configured, isRecord, present, Refusal, statusOf } from '../../platform';
import { hideExcept } from './abridge';
import { type ActionAnswer, ActionLogService, type Intent } from './action-log.service';
import { Action } from './action.entity';

/** The body is not validated yet, and may be nested too deeply for `JSON.stringify`. */
const WHOLE = { depth: 8, maxArrayLength: null, maxStringLength: null, sorted: true };

declare module 'fastify' {
  interface FastifyContextConfig {
    isUnnamed?: boolean;
  }
}

/** For a request that names a user who is being erased: the log keeps the operator and the outcome, but not the request. */
export const Unnamed = () => Configured({ isUnnamed: true });

/** Logs every request of an operator that may change something, whichever route it is for. */
@Injectable()
export class ActionRecorder {
  private readonly begun = new WeakMap<FastifyRequest, Action>();

  constructor(
    host: HttpAdapterHost,
    private readonly log: ActionLogService,
  ) {
    // Only the admin routes get the hooks, so that claims and purchases do not pay for them.
    host.httpAdapter.getInstance<FastifyInstance>().addHook('onRoute', (route) => {
      if (!route.url.startsWith('/v1/admin/')) return;
      route.preHandler = route.config?.batched
        ? (request, _reply, done) => {
            this.attachWriter(request);
            done();
          }
        : (request) => this.begin(request);
      route.onSend = (request, reply, payload, done) => {
        const action = this.begun.get(request);
        if (!action || action.status === reply.statusCode) return done();
        const isJson = /json/.test(String(reply.getHeader('content-type')));
        void this.log.complete(action, answerOf(reply.statusCode, isJson && payload)).then(() => done());
      };
    });
  }

  private async begin(request: FastifyRequest): Promise<void> {
    if (!request.operator || !isChange(request)) return;
    this.begun.set(request, await this.log.begin(intentOf(request, request.operator)));
  }

  /**
   * A batched change commits together with its record, which then costs no transaction of its own. If the
   * request never reaches its batch, or the commit fails, its status differs and `onSend` stores the record.
   */
  private attachWriter(request: FastifyRequest): void {
    const action = this.log.draft(intentOf(request, present(request.operator)));
    this.begun.set(request, action);
    request.logAction = (tx, outcome) => {
      action.subjectId = tx.home ?? action.id;
      action.status = statusOf(outcome);
      action.code = outcome instanceof Refusal ? outcome.code : null;
      tx.append(Action, action);
    };
  }
}

function intentOf(request: FastifyRequest, { name }: Operator): Intent {
  const { url: route = '', config } = request.routeOptions;
  const { method, id: requestId } = request;
  const asked = { operator: name, method, route, requestId, retryDigest: retryDigestOf(request) };
  if (config.isUnnamed) return { ...asked, params: {}, body: undefined };
  const inPath = request.params as Record<string, string>;
  return {
    ...asked,
    target: Object.values(inPath)[0],
    params: { ...(request.query as object), ...inPath },
    body: config.loggedFields ? hideExcept(request.body, config.loggedFields) : request.body,
  };
}

/** The key is stored nowhere, so the digest gives away nothing of a body's secrets. */
function retryDigestOf({ headers, url, body, routeOptions }: FastifyRequest): string | undefined {
  const key = headers['idempotency-key'];
  if (!key || routeOptions.config.repeatsWith200) return undefined;
  const content = Buffer.isBuffer(body) ? hash('sha256', body) : inspect(body, WHOLE);
  return hash('sha256', JSON.stringify([key, url, content]), 'base64');
}

function answerOf(status: number, json: unknown): ActionAnswer {
  const answer: unknown = typeof json === 'string' && json !== '' ? JSON.parse(json) : undefined;
  if (!isRecord(answer)) return { status };
  return { status, id: answer.id, code: typeof answer.code === 'string' ? answer.code : undefined };
}
