import serveFiles from '@fastify/static';
import type { FastifyPluginAsync } from 'fastify';
import { join } from 'node:path';
import { Currency, declareRoutes } from '../../platform';

export const BUNDLES = join(__dirname, '../../../web');

/** A page may load and call its own origin and nothing else. `allowances` add to that. */
export function securityHeaders(...allowances: string[]): Record<string, string> {
  const policy = ["default-src 'self'", "object-src 'none'", "form-action 'none'", "frame-ancestors 'none'"];
  return {
    'content-security-policy': [...policy, ...allowances].join('; '),
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'no-referrer',
  };
}

/** The demo shows a sale's picture, wherever that is kept. */
const ALLOWANCES = { console: [], demo: ['img-src *'] };

/** Browsers disagree on the decimals of some currencies, so the page is told. */
const shellOf = ({ code, digits }: Currency) => `<!doctype html>
<html lang="en" data-currency="${code}" data-decimals="${digits}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Qiang</title>
<link rel="icon" href="assets/logo.svg">
<link rel="stylesheet" href="assets/app.css">
<script type="module" src="assets/app.js"></script>
<body><noscript>This page needs JavaScript.</noscript></body>
</html>
`;

/** Serves the bundle of `web/<name>` at `/<name>/`. */
export function site(name: 'console' | 'demo', currency: string): FastifyPluginAsync {
  const shell = shellOf(new Currency(currency));
  const policy = securityHeaders("base-uri 'none'", "script-src 'self'", ...ALLOWANCES[name]);
  return async (fastify) => {
    declareRoutes(fastify, `/${name}`, 'anyone');
    fastify.addHook('onRequest', (_request, reply, done) => {
      reply.headers({ ...policy, 'cache-control': 'no-cache' });
      done();
    });
    fastify.get(`/${name}`, (_request, reply) => reply.redirect(`${name}/`));
    fastify.get(`/${name}/`, (_request, reply) => reply.type('text/html; charset=utf-8').send(shell));
    const root = join(BUNDLES, name);
    await fastify.register(serveFiles, { root, prefix: `/${name}/assets/`, decorateReply: false });
  };
}
