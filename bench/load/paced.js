const { setTimeout: sleep } = require('node:timers/promises');
const { percentile } = require('../meter');
const { Connection } = require('./connection');

/** A request that would need one connection more than this counts as unanswered. */
const MAX_CONNECTIONS = 10_000;

/**
 * Posts once with each token, at `perSecond`, whether or not earlier requests have been answered.
 * Latency counts from when a request was due, so a stall shows in every request that it delays.
 */
async function paced(url, { path, tokens, perSecond }) {
  const idle = [];
  let busy = 0;
  const send = async (token, dueMs) => {
    if (busy === MAX_CONNECTIONS) return { outcome: 'unanswered', latencyMs: Infinity };
    const reused = idle.pop();
    const connection = reused?.isOpen ? reused : new Connection(url);
    busy++;
    const outcome = await connection.post(path, token);
    busy--;
    idle.push(connection);
    return { outcome, latencyMs: performance.now() - dueMs };
  };

  const startedMs = performance.now();
  const requests = [];
  for (const [index, token] of tokens.entries()) {
    const dueMs = startedMs + (index * 1000) / perSecond;
    while (performance.now() < dueMs) await sleep(1);
    requests.push(send(token, dueMs));
  }
  const answers = await Promise.all(requests);
  for (const connection of idle) connection.close();
  return answers;
}

/** The same figures as `wrk` gives. */
function summarise(answers) {
  const outcomes = {};
  for (const { outcome } of answers) outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  const latenciesMs = answers.map(({ latencyMs }) => latencyMs);
  return {
    requests: answers.length,
    p50Ms: percentile(latenciesMs, 0.5),
    p99Ms: percentile(latenciesMs, 0.99),
    outcomes,
  };
}

module.exports = { paced, summarise };
