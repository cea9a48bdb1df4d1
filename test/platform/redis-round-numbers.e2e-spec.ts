import { writeFileSync } from 'node:fs';
import { defineScript } from '../../dist/src/platform/redis/script';
import { TemporaryDirectory } from '../servers';
import { useQiang } from '../support';
import { ASYNC, Gate } from '../support/gates';

// Redis 7.2.0 to 7.2.4 turn a script's multiples of this into `1e+8`. `.ci/run` runs this file on one of them too.
const ROUND = 1e8;

const qiang = useQiang();

test("a gate's counters are stored in digits", async () => {
  const sale = await Gate.ofSale(qiang, { quantity: 3 * ROUND, perUserLimit: ROUND, price: 1 });
  const packet = await Gate.ofPacket(qiang, {
    amount: 2 * ROUND,
    count: 2,
    kind: 'equal',
    strategy: 'presplit',
  });
  const [releaseSale, user] = [await sale.holdJournal(), qiang.user()];
  await user.post(sale.path, { quantity: ROUND }, ASYNC);
  expect(await qiang.redis.hgetall(sale.key('deducted'))).toEqual({ units: '100000000' });
  await releaseSale();
  await packet.ask();

  await Promise.all([sale.agrees(), packet.agrees()]);
  expect([await sale.repairs(), await packet.repairs()]).toEqual([[], []]);
  await qiang.expectCleanAudit();
});

// A gate's own expiry can be round only on some hours of the week, so this asks a script of its own.
test('any script can make a key expire at a round time', async () => {
  const expiresAt = Math.ceil(Date.now() / ROUND + 1) * ROUND;
  const directory = new TemporaryDirectory();
  writeFileSync(directory.join('expire.lua'), `redis.call('PEXPIREAT', KEYS[1], ${expiresAt})`);
  const { lua } = defineScript('refused', directory.join('expire.lua'));
  await directory.remove();
  const key = `${qiang.keyPrefix}:round`;
  await qiang.redis.set(key, 1);
  await qiang.redis.eval(lua, 1, key);

  expect(await qiang.redis.pexpiretime(key)).toBe(expiresAt);
});
