import { Logger } from '@nestjs/common';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Settings } from '../config/settings';
import type { Code } from '../refusal';
import { Allowance } from './allowance';
import { isTracing, Span, within } from './tracing';

/** An outage fails a whole crowd, and writing a line for each would slow the recovery. */
const FAILURE_LINES_PER_SECOND = 20;

declare module 'fastify' {
  interface FastifyRequest {
    span?: Span;
    /** The code that it was refused with. */
    refusal?: Code;
  }
}

const logger = new Logger('Http');

/** Gives each request to the API a span, if tracing is on. Returns what to call with every answer. */
export function followRequests(fastify: FastifyInstance, { logLevel }: Settings) {
  fastify.decorateRequest('span');
  fastify.decorateRequest('refusal');
  if (isTracing()) startSpans(fastify);

  const failureLines = new Allowance(FAILURE_LINES_PER_SECOND);
  return (reply: FastifyReply): void => {
    reply.request.span?.end(attributesOf(reply));
    if (reply.statusCode >= 500 && !failureLines.isSpent) {
      failureLines.use();
      logger.log(lineOf(reply));
    } else if (logLevel === 'debug') logger.debug(lineOf(reply));
  };
}

function startSpans(fastify: FastifyInstance): void {
  fastify.addHook('onRequest', (request, _reply, done) => {
    const { url } = request.routeOptions;
    const { traceparent } = request.headers as { traceparent?: string };
    if (url?.startsWith('/v1/')) request.span = new Span(`${request.method} ${url}`, 'server', traceparent);
    done();
  });
  // Earlier hooks let many requests go on from one callback.
  fastify.addHook('preHandler', (request, _reply, done) => within(request.span, done));
}

/** Here and in the log, a route stands for its URL, whose path and query may name a user. */
function attributesOf({ request, statusCode }: FastifyReply) {
  return {
    'http.request.method': request.method,
    'http.route': request.routeOptions.url,
    'http.response.status_code': statusCode,
    'error.type': statusCode >= 500 ? String(statusCode) : undefined,
    'qiang.request_id': request.id,
    'qiang.refusal': request.refusal,
  };
}

function lineOf({ request, statusCode: status }: FastifyReply) {
  const { id: requestId, method, routeOptions, refusal: code, span } = request;
  const traceId = span?.traceparent?.split('-')[1];
  return { msg: 'answered', requestId, traceId, method, route: routeOptions.url, status, code };
}
