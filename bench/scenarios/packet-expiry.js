const assert = require('node:assert/strict');
const { measureExpiry, unclaimedPackets } = require('../due');

exports.about = 'Qiang: 50,000 packets end at once, and are refunded';

exports.run = async (stage) => {
  const count = stage.scaled(50_000);
  const packets = await unclaimedPackets(stage, count);
  const result = await measureExpiry(stage, packets, count, packets.ended);
  const refunds = await stage.count(`refunds WHERE status = 'completed'`);
  assert.equal(refunds, await stage.count('packets'), 'Each packet needs a refund.');
  return result;
};
