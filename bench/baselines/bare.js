// The most that one Node process can answer: it checks the token's signature, and nothing else.
const { send, serveTurns } = require('./bare-http');

serveTurns((requests) => {
  for (const { userId, response } of requests) send(response, 200, { userId });
});
