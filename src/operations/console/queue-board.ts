import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { FastifyAdapter } from '@bull-board/fastify';
import type { Queue } from 'bullmq';
import type { FastifyPluginAsync } from 'fastify';
import { declareRoutes, refuse } from '../../platform';
import { BOARD_PATH, type BoardPasses } from './board-passes';
import { securityHeaders } from './site';

/** Bull Board has inline styles and images. Its web fonts come from a CDN, and stay blocked. */
const HEADERS = securityHeaders(
  "base-uri 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
);

/**
 * Bull Board, to look at and not to touch, whatever the token. A job only points at work that is kept
 * elsewhere, so there is nothing to mend here, and a change would go round the action log.
 */
export function queueBoard(queues: Queue[], passes: BoardPasses): FastifyPluginAsync {
  const serverAdapter = new FastifyAdapter().setBasePath(BOARD_PATH);
  createBullBoard({
    serverAdapter,
    queues: queues.map((queue) => new BullMQAdapter(queue, { readOnlyMode: true })),
    options: { uiConfig: { boardTitle: 'Qiang', miscLinks: [{ text: 'Console', url: '/console/' }] } },
  });

  return async (fastify) => {
    declareRoutes(fastify, BOARD_PATH, 'pass');
    fastify.addHook('onRequest', (request, reply, done) => {
      reply.headers(HEADERS);
      if (!passes.admits(request))
        void reply.send(refuse('unauthenticated', 'Open the queues from /console/.'));
      else if (request.method !== 'GET') void reply.send(refuse('forbidden', 'The queues are read-only.'));
      else done();
    });
    await fastify.register(serverAdapter.registerPlugin(), { prefix: BOARD_PATH });
  };
}
