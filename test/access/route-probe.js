// Loaded into a Qiang process. It lists every route that Fastify is given, also those that OpenAPI leaves out.
const { subscribe } = require('node:diagnostics_channel');

subscribe('fastify.initialization', ({ fastify }) => {
  const routes = [];
  fastify.get('/probe', { config: { callers: 'anyone' } }, () => routes);
  fastify.addHook('onRoute', ({ method, url }) =>
    routes.push(...[method].flat().map((each) => `${each} ${url}`)),
  );
  fastify.register(async (scope) => {
    for (const [path, config] of JSON.parse(process.env.EXTRA_ROUTES ?? '[]'))
      scope.post(path, { config }, () => 'open');
  });
});
