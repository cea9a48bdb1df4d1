import { applyDecorators, Injectable, type Type } from '@nestjs/common';
import {
  EXCEPTION_FILTERS_METADATA,
  GUARDS_METADATA,
  INTERCEPTORS_METADATA,
  PIPES_METADATA,
} from '@nestjs/common/constants';
import { ApplicationConfig, ModuleRef } from '@nestjs/core';
import { ApiBody } from '@nestjs/swagger';
import type { FastifyRequest, RouteOptions } from 'fastify';
import { present } from '../collections';
import { JsonBody } from './json-body';
import { Configured } from './route-config';
import type { Dto } from './dto';

type Handler = (request: FastifyRequest) => unknown;

const ENHANCERS = [GUARDS_METADATA, INTERCEPTORS_METADATA, PIPES_METADATA, EXCEPTION_FILTERS_METADATA];

declare module 'fastify' {
  interface FastifyContextConfig {
    batched?: boolean;
    fast?: { controller: Type<Record<string | symbol, Handler>>; method: string | symbol };
  }
}

/**
 * For a route that batches its work or needs no MySQL. It passes no bulkhead, and an operator's request is logged
 * in its batch's transaction.
 */
export const Batched = () => Configured({ batched: true });

/**
 * Like `@Batched`, and puts the route into the fast lane. Use it only where the benchmark measures the route. It
 * limits and documents the body unless that is a `@FileBody`. Fastify calls the method directly, with the request
 * and the reply, because Nest's pipeline took a fifth of the time of a refusal. So the method validates its own
 * input and names its own status. Qiang refuses to start with a guard, interceptor, pipe or filter that would
 * be skipped.
 */
export function FastRoute(body?: Dto | 'file'): MethodDecorator {
  return (prototype, method, descriptor) => {
    const fast = { controller: prototype.constructor as Type, method };
    const json = !body || body === 'file' ? [] : [ApiBody({ type: body }), JsonBody(body)];
    const decorate = applyDecorators(...json, Batched(), Configured({ fast }));
    decorate(prototype, method, descriptor);
  };
}

@Injectable()
export class FastLane {
  constructor(
    private readonly modules: ModuleRef,
    private readonly app: ApplicationConfig,
  ) {}

  /** Nothing for an ordinary route. */
  handlerOf({ config, url }: RouteOptions): Handler | undefined {
    if (!config?.fast) return undefined;
    const controller = this.modules.get(config.fast.controller, { strict: false });
    const handler = present(controller[config.fast.method]);
    const isEnhanced = (target: object) => ENHANCERS.some((key) => Reflect.hasMetadata(key, target));
    const globals = [...this.app.getGlobalGuards(), ...this.app.getGlobalInterceptors()];
    if (globals.length > 0 || isEnhanced(handler) || isEnhanced(config.fast.controller))
      throw new Error(
        `${url} is a @FastRoute, so a guard, interceptor, pipe or filter on it would never run.`,
      );
    return handler.bind(controller);
  }
}
