import { applyDecorators } from '@nestjs/common';
import { ApiExtension } from '@nestjs/swagger';
import type { FastifyInstance, preParsingHookHandler } from 'fastify';
import { invalid, Refusal, refuse, type Result } from '../refusal';
import { BadInput } from './faults.filter';
import { hasMoreValues, type JsonSize } from './json-size';
import { EmptyBody } from './page.dto';
import { Configured } from './route-config';
import { type Dto, sizeOfDto } from './dto';

declare module 'fastify' {
  interface FastifyContextConfig {
    maxJson?: JsonSize;
  }
}

const KIB = 1024;
export const MAX_JSON_BYTES = 1024 * KIB;
/** A body with a few fields or items too many is still read, so that its 400 can name them. */
const SPARE_VALUES = 100;

/** Parsing this many takes a few milliseconds. */
const MAX_JSON_VALUES = 45_000;

const NO_BODY = { 'content-length': undefined, 'transfer-encoding': undefined };
const utf8 = new TextDecoder('utf-8', { fatal: true });

function limitOf(type: Dto): JsonSize {
  const { bytes, values } = sizeOfDto(type);
  return {
    bytes: Math.min(Math.ceil(bytes / KIB) * KIB, MAX_JSON_BYTES),
    values: Math.min(values + SPARE_VALUES, MAX_JSON_VALUES),
  };
}

/** Limits the route's body to the largest that the DTO accepts. `Route` and `FastRoute` apply it by themselves. */
export function JsonBody(type: Dto): MethodDecorator {
  const maxJson = limitOf(type);
  return applyDecorators(Configured({ maxJson }), ApiExtension('x-body-limit', maxJson));
}

/** Tokens travel in a header, never in a cookie, so the content type guards nothing and is not asked for. */
export function readBodiesAsJson(fastify: FastifyInstance): void {
  const noFields = limitOf(EmptyBody);
  fastify.addHook('onRoute', (route) => {
    route.bodyLimit ??= route.config?.maxFileBytes ?? (route.config?.maxJson ?? noFields).bytes;
    if (route.config?.fast && route.config.maxJson) route.preParsing = takeWholeBody(route.config.maxJson);
  });
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (request, body: Buffer, done) => {
    // An unknown path needs no token, so nothing is parsed for it.
    if (body.length === 0 || request.is404) return done(null, undefined);
    const { maxFileBytes, maxJson = noFields } = request.routeOptions.config;
    const value = maxFileBytes ? body : parse(body, maxJson);
    if (value instanceof Refusal) done(new BadInput(value));
    else done(null, value);
  });
}

/**
 * A crowd's small bodies arrive with their headers, and reading one as a stream costs more than the rest of a miss.
 * So a body that is whole is taken here, and Fastify is left a request without one. Any other goes to the parser.
 */
function takeWholeBody(limit: JsonSize): preParsingHookHandler {
  return (request, _reply, _payload, done) => {
    const { raw } = request;
    // Fastify would refuse a malformed type, but only for a body that it reads itself.
    raw.headers['content-type'] = undefined;
    if (!raw.complete || raw.readableLength === 0 || raw.readableLength > limit.bytes) return done();
    request.body = parse(raw.read() as Buffer, limit);
    if (request.body instanceof Refusal) return done(new BadInput(request.body));
    Object.assign(raw.headers, NO_BODY);
    done();
  };
}

function parse(body: Buffer, { values }: JsonSize): Result<unknown> {
  if (hasMoreValues(body, values)) return refuse('too_large', `The limit is ${values} JSON values.`);
  try {
    return JSON.parse(utf8.decode(body));
  } catch (error) {
    return invalid('body', 'malformed', `must be JSON in UTF-8: ${(error as Error).message}`);
  }
}
