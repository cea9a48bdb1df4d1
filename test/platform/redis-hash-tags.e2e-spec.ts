import { TemporaryDirectory } from '../servers';
import { eventually, rush, useQiang } from '../support';
import { Gate } from '../support/gates';
import { countBy } from '../support/helpers';
import { startLoneClusterNode } from '../support/servers';

const SLOTS = 16_384;

const directory = new TemporaryDirectory();
let node;
const qiang = useQiang({
  async env() {
    node = await startLoneClusterNode(directory.path);
    return { REDIS_MODE: 'cluster', REDIS_URL: node.url, RATE_LIMIT_USER: '100/600' };
  },
});
afterAll(() => node.kill().then(() => directory.remove()));

/** The cluster slots of the keys that match. */
async function slotsOf(pattern) {
  const tags = new Set((await node.command('KEYS', pattern)).map((key) => /\{(.*?)\}/.exec(key)[1]));
  return Promise.all([...tags].map((tag) => node.command('CLUSTER', 'KEYSLOT', tag)));
}

test('the hash tags share gates and rate limits evenly among any number of masters up to 16', async () => {
  const patterns = ['*:sale:*:state', '*:user:*'];
  // Ids are random, so it may take ten rounds or more to meet every tag.
  await eventually(
    async () => {
      await rush(30, async () => (await Gate.ofSale(qiang)).ask());
      for (const pattern of patterns) expect(await slotsOf(pattern)).toHaveLength(16);
    },
    { timeoutMs: 100_000 },
  );

  for (const slots of await Promise.all(patterns.map(slotsOf))) {
    for (let masters = 2; masters <= 16; masters++) {
      const shares = Object.values(countBy(slots, (slot) => Math.floor((slot * masters) / SLOTS)));
      expect(shares).toHaveLength(masters);
      expect(Math.max(...shares) - Math.min(...shares)).toBeLessThanOrEqual(1);
    }
  }
});
