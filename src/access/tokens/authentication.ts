import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest, HookHandlerDoneFunction } from 'fastify';
import {
  type Callers,
  EVERY_OPERATOR,
  isRehearsed,
  type OperatorRole,
  Refusal,
  refuse,
  type Result,
  type Settings,
  SETTINGS,
} from '../../platform';
import { AdminTokens, isChange } from './admin-tokens';
import type { Caller, MaybeRefusal } from './caller';
import { ADMIN_PATH, requireDeclarations } from './declarations';
import { isRehearsalToken, RehearsalTokens } from './rehearsal-tokens';
import { refuseToken } from './token-flaws';
import { UserTokens } from './user-tokens';

interface Arrival {
  request: FastifyRequest;
  reply: FastifyReply;
  done: HookHandlerDoneFunction;
}

/**
 * Checks the token against the callers that the route declares. It is a Fastify hook rather than a guard because
 * a hook runs before the body is read, and for every route.
 */
@Injectable()
export class Authentication implements OnModuleInit {
  private readonly arrivals: Arrival[] = [];

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly users: UserTokens,
    private readonly operators: AdminTokens,
    private readonly rehearsals: RehearsalTokens,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {
    // Nest adds the routes before it calls `onModuleInit`.
    requireDeclarations(host.httpAdapter.getInstance<FastifyInstance>());
  }

  onModuleInit(): void {
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();
    fastify.decorateRequest('caller');
    fastify.decorateRequest('operator');
    fastify.addHook('onRequest', (request, reply, done) => {
      if (this.arrivals.push({ request, reply, done }) === 1) setImmediate(() => this.checkArrivals());
    });
  }

  /**
   * Checks all the requests of a turn of the event loop before it lets any go on. Between reads and writes
   * of sockets the processor's caches are cold, and a token takes longer than in this loop.
   */
  private checkArrivals(): void {
    const arrivals = this.arrivals.splice(0);
    const refusals = arrivals.map(({ request }) => {
      try {
        return this.check(request);
      } catch (error) {
        return Promise.reject(error as Error);
      }
    });
    arrivals.forEach(({ reply, done }, index) => {
      const conclude = (refusal?: Refusal) => (refusal ? void reply.send(refusal) : done());
      const refusal = refusals[index];
      if (refusal instanceof Promise) refusal.then(conclude, done);
      else conclude(refusal);
    });
  }

  private check(request: FastifyRequest): MaybeRefusal | Promise<MaybeRefusal> {
    const callers = request.routeOptions.config.callers ?? callersOfUnknown(request.url);
    const token = bearerOf(request);
    if (isRehearsalToken(token) && !Array.isArray(callers))
      return this.admit(request, this.rehearsals.verify(token, request));
    // A rehearsal's sale and orders exist only for its own crowd.
    if (isRehearsed((request.params as { id?: string }).id)) return refuse('not_found');
    if (Array.isArray(callers)) return this.checkOperator(request, token, callers);
    // The queues' own hook checks a pass.
    if (callers !== 'user') return undefined;
    const caller = token ? this.users.verify(token) : refuseToken('missing');
    return caller instanceof Promise
      ? caller.then((late) => this.admit(request, late))
      : this.admit(request, caller);
  }

  private checkOperator(request: FastifyRequest, token: string, roles: OperatorRole[]): MaybeRefusal {
    const operator = (request.operator = this.operators.verify(token));
    if (!operator) return refuseToken(token ? 'not_an_operator' : 'missing');
    if (operator.readOnly && isChange(request)) return refuse('forbidden', 'This token is read-only.');
    if (operator.roles.some((role) => roles.includes(role))) return undefined;
    const needed = roles.filter((role) => role !== 'admin').join(' or ') || 'admin';
    return refuse(
      'forbidden',
      `This needs the role ${needed}, and the token has ${operator.roles.join(' and ')}.`,
    );
  }

  private admit(request: FastifyRequest, caller: Result<Caller>): MaybeRefusal {
    if (caller instanceof Refusal) return caller;
    request.caller = this.settings.rateLimitIp ? { ...caller, address: request.ip } : caller;
    return undefined;
  }
}

/** Only an operator learns which admin paths do not exist. */
const callersOfUnknown = (path: string): Callers => (path.startsWith(ADMIN_PATH) ? EVERY_OPERATOR : 'anyone');

function bearerOf(request: FastifyRequest): string {
  const header = request.headers.authorization ?? '';
  return /^bearer /i.test(header) ? header.slice('bearer '.length).trim() : '';
}
