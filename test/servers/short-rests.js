// Preloaded into the tests' Qiang processes. A chore rests up to nineteen times as long as its last step took, so one
// step that a busy machine holds up for a second would outlast a test's wait. Here no rest is longer than a second.
const Module = require('node:module');
const timers = require('node:timers/promises');

const CHORES = require.resolve('../../dist/src/platform/chores/chores');
const LONGEST_REST_MS = 1_000;

const shortened = {
  setTimeout: (ms, ...rest) => timers.setTimeout(Math.min(ms, LONGEST_REST_MS), ...rest),
};

const requireAsUsual = Module.prototype.require;
Module.prototype.require = function (request) {
  const isForRests = request === 'node:timers/promises' && this.filename === CHORES;
  return isForRests ? shortened : requireAsUsual.call(this, request);
};
