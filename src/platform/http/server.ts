import cors from '@fastify/cors';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Role } from '../config/role';
import type { Settings } from '../config/settings';
import { refuse } from '../refusal';
import { followRequests } from '../telemetry/requests';
import { render } from './answer';
import { declareRoutes } from './callers';
import type { Connections } from './connections';
import { FaultsFilter } from './faults.filter';
import { MAX_JSON_BYTES, readBodiesAsJson } from './json-body';
import { lingerForBody } from './lingering';
import { REQUEST_ID, requestIdOf } from './request-id';
import { DtoPipe } from './validation';

/** A user id of 128 four-byte characters, percent-encoded. */
const MAX_PARAM_LENGTH = 128 * 12;
const HEADERS_TIMEOUT_MS = 10_000;
const TIMEOUT_CHECK_MS = 1_000;

export function createAdapter(settings: Settings): FastifyAdapter {
  const requestTimeout = settings.requestTimeoutSeconds * 1_000;
  return new FastifyAdapter({
    requestTimeout,
    keepAliveTimeout: settings.keepAliveSeconds * 1_000,
    http: {
      headersTimeout: Math.min(HEADERS_TIMEOUT_MS, requestTimeout),
      connectionsCheckingInterval: TIMEOUT_CHECK_MS,
    },
    genReqId: requestIdOf,
    bodyLimit: MAX_JSON_BYTES,
    trustProxy: settings.trustProxy.length > 0 && settings.trustProxy,
    routerOptions: { maxParamLength: MAX_PARAM_LENGTH },
    // A request that arrives on an open connection during shutdown is served, and the connection closed.
    return503OnClosing: false,
    skipMiddie: true,
    // A path that cannot be decoded names nothing. This runs before the hooks, so it renders by itself.
    frameworkErrors: (_error: unknown, _request: unknown, reply: FastifyReply) =>
      void reply.header(REQUEST_ID, reply.request.id).send(render(reply, refuse('not_found'))),
  });
}

export async function configureHttp(
  app: NestFastifyApplication,
  settings: Settings,
  role: Role,
  connections: Connections,
): Promise<void> {
  const fastify: FastifyInstance = app.getHttpAdapter().getInstance();
  app.useGlobalPipes(new DtoPipe());
  app.useGlobalFilters(new FaultsFilter());
  readBodiesAsJson(fastify);
  const noteAnswer = followRequests(fastify, settings);
  fastify.addHook('preSerialization', (_request, reply, result, done) => done(null, render(reply, result)));
  fastify.addHook('onSend', ({ id, raw }, reply, _payload, done) => {
    noteAnswer(reply.header(REQUEST_ID, id));
    if (connections.areEnding) reply.header('connection', 'close');
    if (!raw.complete) lingerForBody(raw);
    // A batch's answers are then all serialised before the first is written, which keeps the processor's caches warm.
    queueMicrotask(done);
  });

  if (role === 'worker') return serveOnlyOperations(fastify);
  if (settings.corsOrigins.length > 0) {
    // The route that answers preflight requests.
    declareRoutes(fastify, '*', 'anyone');
    await app.register(cors, {
      origin: settings.corsOrigins,
      methods: ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'],
      exposedHeaders: ['location', 'retry-after', REQUEST_ID],
      maxAge: 3_600,
    });
  }
}

function serveOnlyOperations(fastify: FastifyInstance): void {
  fastify.addHook('onRequest', (request, reply, done) => {
    if (/^\/(health\/|metrics$)/.test(request.routeOptions.url ?? '')) done();
    else void reply.send(refuse('not_found', 'A worker serves only health and metrics.'));
  });
}
