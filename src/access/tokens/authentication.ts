import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest, HookHandlerDoneFunction } from 'fastify';
import { Refusal, refuse, type Result, type Settings, SETTINGS } from '../../platform';
import { AdminTokens, isChange, isForOperators } from './admin-tokens';
import type { Caller, MaybeRefusal } from './caller';
import { refuseToken } from './token-flaws';
import { UserTokens } from './user-tokens';

interface Arrival {
  request: FastifyRequest;
  reply: FastifyReply;
  done: HookHandlerDoneFunction;
}

/**
 * Checks the token by the route's path, so that a new route is closed unless it says otherwise. It is a
 * Fastify hook rather than a guard because a hook runs before the body is read.
 */
@Injectable()
export class Authentication implements OnModuleInit {
  private readonly arrivals: Arrival[] = [];

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly users: UserTokens,
    private readonly operators: AdminTokens,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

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
    const { url: route, config } = request.routeOptions;
    const path = route ?? request.url;
    const token = bearerOf(request);
    if (isForOperators(path)) {
      request.operator = this.operators.verify(token);
      if (!request.operator) return refuseToken(token ? 'not_an_operator' : 'missing');
      const isForbidden = request.operator.readOnly && isChange(request);
      return isForbidden ? refuse('forbidden', 'This token is read-only.') : undefined;
    }
    if (!route?.startsWith('/v1/') || config.public) return undefined;
    const caller = token ? this.users.verify(token) : refuseToken('missing');
    return caller instanceof Promise
      ? caller.then((late) => this.admit(request, late))
      : this.admit(request, caller);
  }

  private admit(request: FastifyRequest, caller: Result<Caller>): MaybeRefusal {
    if (caller instanceof Refusal) return caller;
    request.caller = this.settings.rateLimitIp ? { ...caller, address: request.ip } : caller;
    return undefined;
  }
}

function bearerOf(request: FastifyRequest): string {
  const header = request.headers.authorization ?? '';
  return /^bearer /i.test(header) ? header.slice('bearer '.length).trim() : '';
}
