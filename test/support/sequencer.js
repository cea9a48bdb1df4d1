const { default: Sequencer } = require('@jest/test-sequencer');

/** These take a minute or so, mostly in waiting. One that started late would hold up the end of the run. */
const SLOW = new RegExp(
  [
    'platform/(bulkheads|mysql-|redis-(outages|rights|topologies))',
    'providers/(alipay|checkouts|stripe|wechatpay)',
    'gate/(cut-off|gate-traps|rush)',
    'promotions/(limit|promotions)',
    'raffles/(raffles|verify)',
    'operations/(erasure|retention)',
    'reconciliation/.*audit',
    'events/webhooks',
  ].join('|'),
);

const rankOf = ({ path }) => (!path.endsWith('.e2e-spec.ts') ? 2 : SLOW.test(path) ? 0 : 1);

/** Without an earlier run's times Jest goes by a file's size, which says little. Unit tests fill the gaps at the end. */
module.exports = class extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => rankOf(a) - rankOf(b));
  }
};
