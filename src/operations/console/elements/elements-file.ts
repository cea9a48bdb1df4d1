import serveFiles from '@fastify/static';
import type { FastifyPluginAsync } from 'fastify';
import { join } from 'node:path';
import { declareRoutes } from '../../../platform';
import { BUNDLES } from '../site';

/** Any page may load the file, so that it can tell one that `CORS_ORIGINS` leaves out what is wrong. */
const HEADERS = {
  'access-control-allow-origin': '*',
  'cross-origin-resource-policy': 'cross-origin',
  'x-content-type-options': 'nosniff',
};

/** Serves the bundle of `web/elements`, which the build has compressed. */
export const elementsFile: FastifyPluginAsync = async (fastify) => {
  const root = join(BUNDLES, 'elements');
  await fastify.register(serveFiles, { root, serve: false, preCompressed: true, maxAge: '5m' });
  declareRoutes(fastify, '/elements.js', 'anyone');
  fastify.get('/elements.js', (_request, reply) => void reply.headers(HEADERS).sendFile('elements.mjs'));
};
