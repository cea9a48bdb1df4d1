import { eventually, inSeconds, outcomeOf, rush, sum, useQiang } from '../support';
import { claim, refused, stepsOf } from '../support/steps';

const qiang = useQiang({ hurried: true, audited: true });
const { expectEvents, read, untilStatus } = stepsOf(qiang);

const expireNow = (packet) => qiang.admin.post(`/v1/admin/packets/${packet.id}/expire`);
const refundsOf = (packet) => qiang.admin.list(`/v1/admin/refunds?packetId=${packet.id}`);
const tried = async (user, packet, body?) => outcomeOf(await claim(user, packet, body));

describe.each(['realtime', 'presplit', 'database'])('a %s packet', (strategy) => {
  const send = (fields = {}) => qiang.sendCampaign({ strategy, ...fields });

  it.concurrent('opens at its start, and not before', async () => {
    const distant = await send({ startsAt: inSeconds(3600) });
    expect(distant.status).toBe('scheduled');
    expect(Date.parse(distant.endsAt) - Date.parse(distant.startsAt)).toBe(24 * 3_600_000);
    expect(await tried(qiang.user(), distant)).toBe('not_started');

    const near = await send({ startsAt: inSeconds(1) });
    await eventually(async () => (await tried(qiang.user(), near)) === 201);
    expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(near.startsAt));
    await untilStatus(`packets/${near.id}`, 'open');
  });

  it.concurrent('holds no room in Redis until a distant start', async () => {
    const packet = await send({ startsAt: inSeconds(30 * 24 * 3600) });
    const gateKeys = () => qiang.redis.keys(`*${packet.id}*state*`);
    expect(await gateKeys()).toEqual([]);

    expect(await tried(qiang.user(), packet)).toBe('not_started');
    const lives = await Promise.all((await gateKeys()).map((key) => qiang.redis.ttl(key)));
    expect(lives).toHaveLength(strategy === 'database' ? 0 : 1);
    for (const seconds of lives) expect(seconds).toBeLessThanOrEqual(25 * 3600);
  });

  it.concurrent('is for its recipients, its group, or those who are both', async () => {
    const named = await send({ recipients: ['Bob', '小明'] });
    const grouped = await send({ group: 'Team' });
    const both = await send({ recipients: ['Bob', '小明'], group: 'Team' });
    const outcomes = (user) => Promise.all([named, grouped, both].map((packet) => tried(user, packet)));
    const no = 'not_a_recipient';

    expect(await outcomes(qiang.user('Bob', { groups: ['other', 'Team'] }))).toEqual([201, 201, 201]);
    expect(await outcomes(qiang.user('小明', { groups: ['team'] }))).toEqual([201, no, no]);
    expect(await outcomes(qiang.user('bob', { groups: ['Team'] }))).toEqual([no, 201, no]);
    expect(await outcomes(qiang.user(both.senderId))).toEqual([no, no, no]);
    // A winner who has left the group keeps the win.
    expect(await outcomes(qiang.user('Bob'))).toEqual([200, 200, 200]);
  });

  it.concurrent('takes its passphrase in any case or width, and never shows it', async () => {
    const packet = await send({ passphrase: ' Straße 恭喜8 ' });
    const say = (passphrase) => tried(qiang.user(), packet, { passphrase });

    for (const right of ['straße 恭喜8', 'STRASSE 恭喜８', '\u3000Ｓtrasse\u3000恭喜8\n'])
      expect(await say(right)).toBe(201);
    for (const wrong of ['strasse恭喜8', '', undefined]) expect(await say(wrong)).toBe('wrong_passphrase');
    expect(JSON.stringify([packet, await read(`packets/${packet.id}`)])).not.toContain('恭喜');
  });

  it.concurrent('gives the first reason that applies', async () => {
    const [winner, loser, stranger] = [qiang.user(), qiang.user(), qiang.user()];
    const terms = { count: 1, recipients: [winner.id, loser.id], passphrase: 'open' };
    const [scheduled, emptied, ended] = await Promise.all([
      send({ ...terms, startsAt: inSeconds(3600) }),
      send(terms),
      send({ ...terms, count: 2 }),
    ]);
    for (const packet of [emptied, ended]) {
      await claim(winner, packet, { passphrase: 'open' });
      await expireNow(packet);
    }

    for (const [packet, reason] of [
      [scheduled, 'not_started'],
      [emptied, 'sold_out'],
      [ended, 'ended'],
    ]) {
      expect(await tried(stranger, packet)).toBe('not_a_recipient');
      expect(await tried(loser, packet)).toBe('wrong_passphrase');
      expect(await tried(loser, packet, { passphrase: 'open' })).toBe(reason);
      if (packet !== scheduled) expect(await tried(winner, packet)).toBe(200);
    }
  });

  it.concurrent('gives its remainder back to the sender at its end', async () => {
    const packet = await send({ startsAt: inSeconds(-60), endsAt: inSeconds(2) });
    const answers = await rush(3, () => claim(qiang.user(), packet));
    const remainder = 1000 - sum(answers.map(({ body }) => body.amount ?? 0));

    expect(await untilStatus(`packets/${packet.id}`, 'expired')).toMatchObject({ refundedAmount: remainder });

    expect(await refundsOf(packet)).toMatchObject([
      {
        userId: packet.senderId,
        amount: remainder,
        cause: 'packet_expired',
        status: 'completed',
        payment: null,
      },
    ]);
    expect(await qiang.balance(packet.senderId)).toBe(remainder);
    expect(await tried(qiang.user(), packet)).toBe('ended');
    await expectEvents(packet, ['packet.expired']);
  });

  it.concurrent('is expired early by an operator, once, even before its start', async () => {
    const packet = await send({ startsAt: inSeconds(3600) });

    for (const answer of await rush(4, () => expireNow(packet)))
      expect(answer).toMatchObject({ status: 200, body: { status: 'expired', refundedAmount: 1000 } });

    expect(await qiang.balance(packet.senderId)).toBe(1000);
    expect(await tried(qiang.user(), packet)).toBe('ended');
  });

  it.concurrent('has nothing to give back once it is finished', async () => {
    const packet = await send({ count: 2 });
    await rush(2, () => claim(qiang.user(), packet));

    expect((await expireNow(packet)).body).toMatchObject({ status: 'finished', refundedAmount: 0 });

    expect(await refundsOf(packet)).toEqual([]);
    await expectEvents(packet, ['packet.finished']);
  });

  it.concurrent('loses no cent when it is expired in a rush', async () => {
    const packet = await send({ amount: 10_000, count: 100 });

    const answers = await rush(
      40,
      async (i) => (await Promise.all([claim(qiang.user(), packet), i === 15 && expireNow(packet)]))[0],
      { concurrency: 8 },
    );

    for (const answer of answers) expect([201, 'ended']).toContain(outcomeOf(answer));
    const claimedAmount = sum(answers.map(({ body }) => body.amount ?? 0));
    expect(await read(`packets/${packet.id}`)).toMatchObject({ status: 'expired', claimedAmount });
    expect(await qiang.balance(packet.senderId)).toBe(10_000 - claimedAmount);
  });
});

describe('what people see of a packet', () => {
  it.concurrent('is the claims by position and the luckiest, of whom the earliest wins a tie', async () => {
    const [first, second, onlooker] = [qiang.user(), qiang.user(), qiang.user()];
    const packet = await qiang.sendPacket({ amount: 2, count: 2 });
    const path = `/v1/packets/${packet.id}`;
    const { body: myClaim } = await claim(first, packet);
    expect((await first.get(path)).body).toMatchObject({ status: 'open', myClaim, luckiest: null });
    await claim(second, packet);

    expect((await onlooker.get(path)).body).toMatchObject({
      status: 'finished',
      myClaim: null,
      luckiest: { userId: first.id, amount: 1 },
    });
    const page = (await onlooker.get(`${path}/claims?limit=1`)).body;
    expect(page.items).toEqual([myClaim]);
    expect((await onlooker.get(`${path}/claims?limit=1&cursor=${page.nextCursor}`)).body).toMatchObject({
      items: [{ userId: second.id, position: 2 }],
      nextCursor: null,
    });
  });

  it.concurrent("is only their own claim, where the claims are the sender's to see", async () => {
    const packet = await qiang.sendCampaign({ count: 1 });
    const [sender, winner, path] = [qiang.user(packet.senderId), qiang.user(), `/v1/packets/${packet.id}`];
    await claim(winner, packet);

    expect((await winner.get(path)).body).toMatchObject({ luckiest: null, myClaim: { amount: 1000 } });
    expect(await winner.get(`${path}/claims`)).toMatchObject(refused('forbidden'));
    expect((await sender.get(path)).body.luckiest).toEqual({ userId: winner.id, amount: 1000 });
    expect(await sender.list(`${path}/claims`)).toMatchObject([{ userId: winner.id }]);
  });

  it.concurrent('is nothing for a stranger, and the recipients for the sender alone', async () => {
    const [recipient, stranger] = [qiang.user(), qiang.user()];
    const packet = await qiang.sendPacket({ recipients: [recipient.id] });
    const path = `/v1/packets/${packet.id}`;

    expect((await qiang.user(packet.senderId).get(path)).body.recipients).toEqual([recipient.id]);
    expect(await recipient.get(path)).toMatchObject({ status: 200, body: { recipients: null } });
    expect(await stranger.get(path)).toMatchObject(refused('not_a_recipient'));
    expect(await stranger.get(`${path}/claims`)).toMatchObject(refused('not_a_recipient'));
  });

  it.concurrent('is listed as sent and as received, newest first', async () => {
    const [sender, friend] = [qiang.user(), qiang.user()];
    const older = await qiang.sendPacket({ senderId: sender.id, greeting: '恭喜发财 🧧' });
    const newer = await qiang.sendPacket({ senderId: sender.id });
    const own = await claim(sender, older);
    const received = [await claim(friend, newer), await claim(friend, older)];

    expect(await sender.list('/v1/packets')).toMatchObject([
      { id: newer.id, myClaim: null },
      { id: older.id, myClaim: own.body, claimedCount: 2 },
    ]);
    expect(await friend.list('/v1/packets')).toEqual([]);
    expect(await friend.list('/v1/claims')).toEqual([
      { ...received[1].body, senderId: sender.id, greeting: '恭喜发财 🧧' },
      { ...received[0].body, senderId: sender.id, greeting: null },
    ]);
  });

  it.concurrent("includes the sender's own claim when the sending is repeated", async () => {
    const sender = qiang.user();
    await qiang.deposit(sender.id, 100);
    const send = () => sender.post('/v1/packets', { amount: 100, count: 2 }, { key: 'once' });
    const { body: packet } = await send();
    const { body: myClaim } = await claim(sender, packet);

    expect(await send()).toMatchObject({ status: 200, body: { id: packet.id, myClaim } });
  });
});
