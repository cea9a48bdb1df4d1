import { eventually, outcomeOf, useQiang } from '../support';
import { claim, verdictOf } from '../support/tries';
import { ours, releases } from './build';
import { ASYNC } from './history';

const PASSPHRASES = ['I ❤\ufe0f you', '恭喜\u200b发财', '\u200d', 'plain'];

// Only 0.1.0 kept the invisible characters in a passphrase's digest.
// The tests are the stages of one upgrade, and run in this order.
describe.each(releases.slice(0, 1))('passphrases with invisible characters that $name stored', (release) => {
  const qiang = useQiang({ roles: [], migrate: false });
  const packets = [];
  let pending;

  /** Leaves a claim of each gated packet in the journal. */
  async function fillJournal() {
    const entries = [];
    for (const { id, passphrase } of packets.filter(({ strategy }) => strategy !== 'database')) {
      const user = qiang.user();
      const answer = await user.post(`/v1/packets/${id}/claims`, { passphrase }, ASYNC);
      expect([passphrase, outcomeOf(answer)]).toEqual([passphrase, 202]);
      entries.push({ user, answer });
    }
    return entries;
  }

  async function expectOnlyTheRightOneToWin() {
    for (const { passphrase, ...packet } of packets) {
      const verdictFor = async (typed) => verdictOf(await claim(qiang.user(), packet, { passphrase: typed }));
      expect([passphrase, await verdictFor(passphrase.toUpperCase())]).toEqual([passphrase, 'won']);
      expect(await verdictFor(`${passphrase}!`)).toBe('wrong_passphrase');
    }
  }

  beforeAll(async () => {
    await release.run(qiang, 'migrate');
    const api = await release.spawn(qiang, 'api');
    for (const strategy of ['realtime', 'database'])
      for (const passphrase of PASSPHRASES)
        packets.push({ ...(await qiang.sendCampaign({ strategy, passphrase })), strategy, passphrase });
    pending = await fillJournal();
    await api.stop();
    await ours.run(qiang, 'migrate');
    await ours.spawn(qiang, 'all');
  });

  it("match in the release's entries", async () => {
    for (const { user, answer } of pending)
      await eventually(async () =>
        expect(await user.get(answer.headers.location)).toMatchObject({ body: { status: 'settled' } }),
      );
  });

  it('match at the gates, and on the direct path', expectOnlyTheRightOneToWin);

  it('match at gates that are rebuilt from MySQL', async () => {
    await qiang.loseRedisKeys();
    await expectOnlyTheRightOneToWin();
    await qiang.expectCleanAudit();
  });
});
