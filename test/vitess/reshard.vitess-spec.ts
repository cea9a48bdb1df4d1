import { setTimeout as sleep } from 'node:timers/promises';
import * as calls from '../../drill/load/calls';
import { Manners } from '../../drill/load/manners';
import { Random } from '../../drill/random';
import { KEYSPACE, RANGES } from '../servers';
import { countBy, eventually, rush, unique, useQiang } from '../support';
import { useHistory } from '../support/true-history';
import { workflowOn } from './workflow';

const [OLD, NEW] = [RANGES[2], RANGES[4]];
const BUYERS_AT_ONCE = 6;
const PAUSE_MS = 500;
const PRICE = 499;
const PAGE = 500;
const PLENTY = 100_000;

jest.setTimeout(900_000);

const qiang = useQiang({ roles: ['api', 'all'], ownMysql: true });

/** New users who each claim a share, buy a unit and pay for it, from a wallet or at the host. */
async function gatherBuyers(client, bodyOf) {
  const random = new Random(1, 'buyers');
  const manners = new Manners(client, random);
  const terms = { price: PRICE, releases: [{ quantity: PLENTY }] };
  const sales = await rush(16, (index) =>
    bodyOf(calls.createSale({ ...terms, strategy: index % 4 ? 'redis' : 'database' })),
  );
  await bodyOf(calls.deposit('sponsor', 10 * PLENTY));
  const packet = await bodyOf(
    calls.sendCampaign({ senderId: 'sponsor', amount: 10 * PLENTY, count: PLENTY }),
  );
  const [paid, waits] = [[], []];
  let isOver = false;

  async function won(call) {
    const sentMs = performance.now();
    const answer = await manners.impatiently(call);
    waits.push(performance.now() - sentMs);
    return calls.isWin(answer)
      ? answer.body
      : Promise.reject(new Error(`${call.op}: ${JSON.stringify(answer)}`));
  }

  async function visit(user) {
    await Promise.all([won(calls.deposit(user, PRICE)), won(manners.claim(user, packet.id))]);
    const { orderId } = await won(manners.buy(user, random.pick(sales).id));
    await won(random.pick([calls.pay(user, orderId), calls.report(orderId, PRICE)]));
    paid.push(orderId);
  }

  const failures = [];
  const visiting = rush(BUYERS_AT_ONCE, async () => {
    for (; !isOver; await sleep(PAUSE_MS))
      await visit(unique('buyer')).catch(({ message }) => failures.push(message));
  });

  return {
    paid,
    failures,

    /** Runs `step`, waits for more buyers to pay, and says what they saw meanwhile. */
    async watch(what, step) {
      const [before, startedMs] = [new Map(client.history.outcomes), performance.now()];
      waits.length = 0;
      await step();
      const [tookMs, count] = [performance.now() - startedMs, paid.length];
      await eventually(() => paid.length > count + 3 * BUYERS_AT_ONCE, { timeoutMs: 60_000 });
      const answers = [...client.history.outcomes].map(
        ([name, all]) => `${name}: ${all - (before.get(name) ?? 0)}`,
      );
      const [took, wait] = [tookMs, Math.max(...waits)].map((ms) => (ms / 1000).toFixed(1));
      process.stdout.write(`${what} took ${took} s, and the longest wait ${wait} s. ${answers.join(', ')}\n`);
    },

    async leave() {
      isOver = true;
      await visiting;
      await Promise.all(sales.map(({ id }) => bodyOf(calls.closeSale(id))));
      await qiang.admin.post(`/v1/admin/packets/${packet.id}/expire`);
    },
  };
}

/** Reads the feed on and on from where it last was, as a host does. */
function followFeed() {
  const events = [];
  let cursor = '';
  return async () => {
    for (;;) {
      const { status, body } = await qiang.admin.get(`/v1/admin/events?limit=${PAGE}${cursor}`);
      if (status !== 200) return events;
      events.push(...body.items);
      cursor = `&cursor=${body.nextCursor}`;
      if (body.items.length < PAGE) return events;
    }
  };
}

const readFeed = followFeed();

const { given, findingsAfter } = useHistory(qiang, async (client, bodyOf) => {
  const { vitess } = qiang;
  const split = workflowOn(vitess, 'Reshard');
  await rush(NEW.length, async (index) => {
    await vitess.addShard(NEW[index]);
    // vtgate may take its list of columns from any primary, even an empty one.
    await vitess.command('CopySchemaShard', `${KEYSPACE}/${OLD[0]}`, `${KEYSPACE}/${NEW[index]}`);
  });
  await vitess.until('vtgate to know them', async () => {
    const known = await qiang.sql('SHOW VITESS_TABLETS');
    return NEW.every((shard) =>
      known.some(({ Shard, TabletType }) => Shard === shard && TabletType === 'PRIMARY'),
    );
  });
  const buyers = await gatherBuyers(client, bodyOf);
  const watch = (what, step) => buyers.watch(what, () => readFeed().then(step));
  try {
    await watch('Nothing', () => undefined);
    await watch('The copy', async () => {
      await split.step(
        'create',
        `--source-shards=${OLD}`,
        `--target-shards=${NEW}`,
        '--defer-secondary-keys=false',
        '--tablet-types=primary',
      );
      await split.untilCopied();
      await split.expectNoDifference(['orders', 'ledger_entries']);
    });
    await watch('The switch', () => split.step('switchtraffic'));
    await watch('The end of the old shards', async () => {
      await split.step('complete');
      await Promise.all(
        vitess.tablets.filter(({ shard }) => OLD.includes(shard)).map((tablet) => tablet.kill()),
      );
    });
    // The row by which Qiang notices a restore lies there.
    const primary = await vitess.primaryOf(NEW[0]);
    await watch('A new primary for the first shard', () =>
      vitess.promote(vitess.tablets.find((each) => each.shard === NEW[0] && each !== primary)),
    );
  } finally {
    await buyers.leave();
  }
  return buyers;
});

describe('after a Reshard from two shards to four under a crowd', () => {
  it('has refused no buyer, and every answer agrees with the books', async () => {
    expect(given.failures).toEqual([]);
    expect(await findingsAfter([])).toEqual({});
    const orders = await qiang.sql('SELECT status FROM orders');
    expect(countBy(orders, ({ status }) => status)).toEqual({ paid: given.paid.length });
  });

  it('has a clean audit', () => qiang.expectCleanAudit());

  it('keeps wallets on each new shard', async () => {
    for (const shard of NEW) {
      const primary = await qiang.vitess.primaryOf(shard);
      expect(await primary.sql('SELECT 1 FROM vt_qiang.wallets LIMIT 1')).toHaveLength(1);
    }
  });

  it('has told a reader of the feed of each payment once', () =>
    eventually(async () => {
      const told = (await readFeed()).filter(({ type }) => type === 'order.paid');
      expect(told.map(({ data }) => data.id).sort()).toEqual(given.paid.toSorted());
    }));

  it('has taken none of it for a restore, and still notices one', async () => {
    const heldSince = async () => (await qiang.admin.get('/v1/admin/recovery')).body.heldSince;
    expect(await heldSince()).toBeNull();
    await qiang.sql('UPDATE pulse SET beats = 0');
    await eventually(async () => (await heldSince()) !== null);
  });
});
