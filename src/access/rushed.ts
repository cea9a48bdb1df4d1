import type { Type } from '@nestjs/common';
import type { ModuleRef } from '@nestjs/core';
import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyRequest, RouteOptions } from 'fastify';

type Handler = (request: FastifyRequest) => unknown;

declare module 'fastify' {
  interface FastifyContextConfig {
    rushed?: { controller: Type<Record<string | symbol, Handler>>; method: string | symbol };
  }
}

/**
 * Marks a route that a whole crowd calls. It needs no MySQL connection of its own, so it skips the users'
 * lane. Its method is called by Fastify itself, with the request as its one argument, and names its own status: Nest's pipeline
 * of promises, pipes and interceptors took a fifth of the time of a refusal.
 */
export function Rushed(): MethodDecorator {
  return (prototype, method, descriptor) =>
    RouteConfig({ rushed: { controller: prototype.constructor, method } })(prototype, method, descriptor);
}

export function rushedHandlerOf({ config }: RouteOptions, modules: ModuleRef): Handler | undefined {
  if (!config?.rushed) return undefined;
  const controller = modules.get(config.rushed.controller, { strict: false });
  return controller[config.rushed.method]?.bind(controller);
}
