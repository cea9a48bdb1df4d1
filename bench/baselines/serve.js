const { createVerifier } = require('fast-jwt');
const fastify = require('fastify');

/** Bare Fastify. Each route checks the token as Qiang does, and calls `handle(userId, id, reply)`. */
async function serve(routes) {
  const verify = createVerifier({
    key: process.env.JWT_SECRET,
    algorithms: ['HS256'],
    requiredClaims: ['exp'],
  });
  const app = fastify();
  for (const [path, handle] of Object.entries(routes)) {
    app.post(path, (request, reply) => {
      const { sub } = verify(request.headers.authorization.slice('Bearer '.length));
      return handle(sub, request.params.id, reply);
    });
  }
  console.log(`ready ${await app.listen({ host: '127.0.0.1', port: 0, backlog: 8192 })}`);
}

module.exports = { serve };
