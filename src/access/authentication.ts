import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { type Refusal, refuse, SETTINGS, type Settings } from '../platform';
import { AdminTokens, isChange } from './admin-tokens';
import { UserTokens } from './user-tokens';

/**
 * Checks the token by the route's path, so that a new route is closed unless it says otherwise. It is a
 * Fastify hook rather than a guard because a hook runs before the body is read.
 */
@Injectable()
export class Authentication implements OnModuleInit {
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
      const refusal = this.lets(request) ? refuseReadOnly(request) : refuse('unauthenticated');
      if (refusal) void reply.send(refusal);
      else done();
    });
  }

  private lets(request: FastifyRequest): boolean {
    const { url: route, config } = request.routeOptions;
    const path = route ?? request.url;
    if (path.startsWith('/v1/admin/') || path === '/metrics') {
      request.operator = this.operators.verify(bearerOf(request));
      return request.operator !== undefined;
    }
    if (!route?.startsWith('/v1/') || config.public) return true;
    request.caller = this.users.verify(bearerOf(request));
    if (request.caller && this.settings.rateLimitIp)
      request.caller = { ...request.caller, address: request.ip };
    return request.caller !== undefined;
  }
}

function refuseReadOnly(request: FastifyRequest): Refusal | undefined {
  if (request.operator?.readOnly && isChange(request)) return refuse('forbidden', 'This token is read-only.');
  return undefined;
}

function bearerOf(request: FastifyRequest): string {
  const header = request.headers.authorization ?? '';
  return /^bearer /i.test(header) ? header.slice('bearer '.length).trim() : '';
}
