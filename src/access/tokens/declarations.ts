import type { FastifyInstance, RouteOptions } from 'fastify';

export const ADMIN_PATH = '/v1/admin/';

/** Stops the start if any route, Nest's or a library's, does not say who may call it. */
export function requireDeclarations(fastify: FastifyInstance): void {
  const routes: RouteOptions[] = [];
  // They are judged once all are there, since a later hook may be the one that declares.
  fastify.addHook('onRoute', (route) => void routes.push(route));
  fastify.addHook('onReady', (done) => {
    const flaws = routes.splice(0).flatMap((route) => flawOf(route) ?? []);
    done(flaws.length > 0 ? new Error(flaws.join('\n')) : undefined);
  });
}

function flawOf({ method, url, config }: RouteOptions): string | undefined {
  const route = `${String(method)} ${url}`;
  if (!config?.callers) return `${route} does not say who may call it. Give it @For, or use declareRoutes.`;
  if (url.startsWith(ADMIN_PATH) && !Array.isArray(config.callers))
    return `${route} is an admin route, so it must be for operators.`;
  return undefined;
}
