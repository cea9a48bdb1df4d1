import { idFloor } from '../../src/platform';
import { eventually, useQiang } from '../support';
import { claim, stepsOf, tap } from '../support/steps';

const qiang = useQiang();
const steps = stepsOf(qiang);
/** An audit rests up to nine times as long as it works, so a slow machine stretches it tenfold. */
const SLOW = { timeoutMs: 110_000 };

const faultsIn = async (query) =>
  [
    ...new Set((await steps.read(`audit?${query}`)).violations.map(({ subject }) => subject.split(':')[0])),
  ].sort();
const lastPass = async () => (await steps.read('audit/state')).fullPassFinishedAt;
const everyday = () => faultsIn('scope=everyday');

/** Takes the everyday audit's turn, as another worker would, so that nothing is checked and forgotten behind a test's back. */
const holdChecks = () =>
  eventually(async () => {
    const take = `UPDATE chores SET takenUntil = '2999-01-01' WHERE name = 'audit' AND takenUntil IS NULL`;
    return (await qiang.sql(take)).affectedRows === 1;
  }, SLOW);
const releaseChecks = () => qiang.sql(`UPDATE chores SET takenUntil = NULL WHERE name = 'audit'`);

/** Each kind's way to be wrong by one. */
const TAMPERINGS = {
  sale: 'UPDATE sales SET sold = sold + ? WHERE id = ?',
  packet: 'UPDATE packets SET claimedCount = claimedCount - ? WHERE id = ?',
  rain: 'UPDATE rain_rounds SET wonCount = wonCount - ? WHERE rainId = ?',
  wallet: 'UPDATE wallets SET balance = balance + ? WHERE userId = ?',
};

async function whileWrong(subjects, look) {
  const shift = (by) => Promise.all(subjects.map(([kind, id]) => qiang.sql(TAMPERINGS[kind], [by, id])));
  await shift(1);
  await look().finally(() => shift(-1));
}

async function makeOneOfEach() {
  const [sale, packet, rain] = [await qiang.createSale(), await qiang.sendPacket(), await qiang.createRain()];
  const order = await steps.placeOrder(sale);
  await steps.report(order);
  await claim(qiang.user(order.userId), packet);
  await tap(qiang.user(), rain);
  return {
    order,
    subjects: Object.entries({ sale: sale.id, packet: packet.id, rain: rain.id, wallet: order.userId }),
  };
}

async function end({ subjects }) {
  const { sale, packet, rain } = Object.fromEntries(subjects);
  for (const path of [`sales/${sale}/close`, `packets/${packet}/expire`, `rains/${rain}/rounds/1/end`])
    await qiang.admin.post(`/v1/admin/${path}`);
}

const idsOf = (subjects) => subjects.map(([, id]) => id).sort();
let ended, live, faulty;

beforeAll(async () => {
  await holdChecks();
  [ended, live, faulty] = await Promise.all([makeOneOfEach(), makeOneOfEach(), makeOneOfEach()]);
  await Promise.all([ended, faulty].map(end));
  await eventually(async () => (await lastPass()) !== null, SLOW);
  await whileWrong(ended.subjects, async () => expect(await everyday()).toEqual(idsOf(ended.subjects)));
  for (const [kind, id] of faulty.subjects) await qiang.sql(TAMPERINGS[kind], [1, id]);

  const now = idFloor(new Date());
  const left = idsOf([...live.subjects.filter(([kind]) => kind !== 'wallet'), ...faulty.subjects]);
  const isSettled = async () => {
    expect(await qiang.sql(`SELECT 1 FROM chores WHERE name = 'audit' AND position > ?`, [now])).toHaveLength(
      1,
    );
    expect((await qiang.admin.get('/metrics')).text).toContain('qiang_audit_failed_subjects 4');
    expect(
      (await qiang.sql('SELECT subjectId FROM audit_backlog'))
        .map(({ subjectId }) => String(subjectId))
        .sort(),
    ).toEqual(left);
  };
  await releaseChecks();
  await eventually(isSettled, SLOW);
  await holdChecks();
});

it('a worker checks each subject as it ends, and reports those that are wrong', async () => {
  expect(await everyday()).toEqual(idsOf(faulty.subjects));
  for (const [kind, id] of faulty.subjects) await qiang.sql(TAMPERINGS[kind], [-1, id]);
  expect(await steps.read('audit?scope=everyday')).toEqual({ ok: true, violations: [] });
});

it('the everyday audit covers what is live, and leaves what was found clean to the full one', async () => {
  const liveSubjects = live.subjects.filter(([kind]) => kind !== 'wallet');
  await whileWrong([...ended.subjects, ...liveSubjects], async () => {
    expect(await everyday()).toEqual(idsOf(liveSubjects));
    expect(await faultsIn('')).toEqual(idsOf([...ended.subjects, ...liveSubjects]));
  });
});

describe("the workers' full audit", () => {
  /** Changes its row, waits for the end of a pass, and returns whom that found at fault, whom it then forgets. */
  async function faultsOfPass(changes, restart = async () => {}) {
    const [before, since] = [await lastPass(), new Date()];
    await qiang.sql('UPDATE full_audit SET ?', [changes]);
    await restart();
    await eventually(async () => (await lastPass()) !== before, SLOW);
    const failed = await qiang.sql('SELECT subjectId FROM audit_backlog WHERE failedAt >= ?', [since]);
    const reported = await everyday();
    await qiang.sql('DELETE FROM audit_backlog WHERE failedAt >= ?', [since]);
    return { failed: failed.map(({ subjectId }) => String(subjectId)).sort(), reported };
  }

  it('finds old faults by itself, also in rows whose subject is missing, and says when it ended', async () => {
    const stray = {
      id: '000000',
      account: 'wallet',
      holder: 'ghost',
      number: 1,
      amount: 1,
      balanceAfter: 1,
      kind: 'refund',
      orderId: 'nosuchorder',
      createdAt: new Date(0),
    };
    await qiang.sql('INSERT INTO ledger_entries SET ?', [stray]);
    // More than one step takes, and all before the wallet that is wrong.
    const wallets = Array.from({ length: 600 }, (_, index) => [`a${index}`, 0, 0]);
    await qiang.sql('INSERT INTO wallets (userId, balance, entryCount) VALUES ?', [wallets]);
    await whileWrong(ended.subjects, async () => {
      const { failed, reported } = await faultsOfPass({ startedAt: new Date(Date.now() - 86_400_000) });
      expect(failed).toEqual([...idsOf(ended.subjects), 'ghost', 'ledger', 'nosuchorder'].sort());
      expect(reported).toEqual(expect.arrayContaining(failed));
    });
    await qiang.sql('DELETE FROM ledger_entries WHERE id = ?', [stray.id]);
    expect((await qiang.admin.get('/metrics')).text).toContain(
      `qiang_full_audit_finished_timestamp_seconds ${Date.parse(await lastPass()) / 1_000}`,
    );
  });

  it('goes on from its stored position in a new process', () =>
    whileWrong(ended.subjects, async () => {
      const { sale, rain } = Object.fromEntries(ended.subjects);
      const [worker] = qiang.processes;
      const restart = () => worker.stop().then(() => worker.start());
      expect((await faultsOfPass({ kind: 'sale', position: sale }, restart)).failed).toEqual([rain]);
    }));
});

it('it covers an ended sale or a wallet again as soon as that changes', async () => {
  const changed = ended.subjects.filter(([kind]) => kind === 'sale' || kind === 'wallet');
  await qiang.admin.post(`/v1/admin/orders/${ended.order.id}/restocks`, { quantity: 1 });
  await qiang.deposit(ended.order.userId, 1);
  await whileWrong(ended.subjects, async () => {
    expect(await everyday()).toEqual(idsOf(changed));
    expect(JSON.parse((await qiang.cli(['audit', '--everyday'])).stdout)).toEqual(
      await steps.read('audit?scope=everyday'),
    );
  });
});

it("it finds a new transfer whose two sides differ, though that is nobody's wallet", async () => {
  await qiang.deposit('ann', 777);
  await qiang.sql('UPDATE ledger_entries SET amount = -778 WHERE amount = -777');
  expect(await everyday()).toEqual(['ledger']);
  await qiang.sql('UPDATE ledger_entries SET amount = -777 WHERE amount = -778');
});

it('the full audit can be run rule by rule, and the command says how far it is', async () => {
  await whileWrong(ended.subjects, async () => {
    const rules = await qiang.admin.list('/v1/admin/audit/rules');
    const violations = [];
    for (const { name } of rules) violations.push(...(await steps.read(`audit?rule=${name}`)).violations);
    const { stdout, stderr } = await qiang.cli(['audit', '--progress']);
    // On Vitess they come shard by shard.
    const printed = JSON.parse(stdout);
    expect([printed.ok, new Set(printed.violations)]).toEqual([false, new Set(violations)]);
    expect(stderr.trim().split('\n')).toEqual(
      rules.map((_, index) => `Checked ${index + 1} of ${rules.length} rules.`),
    );
  });
});
