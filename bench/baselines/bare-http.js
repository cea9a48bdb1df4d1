const { createHmac, createSecretKey } = require('node:crypto');
const { createServer } = require('node:http');

const key = createSecretKey(process.env.JWT_SECRET, 'utf8');

/** The signature and the subject, and none of a token's other checks. */
function userOf(request) {
  const token = request.headers.authorization.slice('Bearer '.length);
  const signed = token.slice(0, token.lastIndexOf('.'));
  if (!token.endsWith(createHmac('sha256', key).update(signed).digest('base64url')))
    throw new Error('The token is not signed with JWT_SECRET');
  return JSON.parse(Buffer.from(signed.slice(signed.indexOf('.') + 1), 'base64url')).sub;
}

function send(response, status, body) {
  const text = JSON.stringify(body);
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': text.length });
  response.end(text);
}

/** `node:http` with no framework. `take` gets the `{ userId, response }` of all the requests of one turn of the event loop. */
function serveTurns(take) {
  const arrived = [];
  const server = createServer((request, response) => {
    if (arrived.push({ userId: userOf(request), response }) === 1)
      setImmediate(() => take(arrived.splice(0)));
  });
  server.listen({ host: '127.0.0.1', port: 0, backlog: 8192 }, () =>
    console.log(`ready http://127.0.0.1:${server.address().port}`),
  );
}

module.exports = { send, serveTurns };
