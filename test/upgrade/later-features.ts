import { mine } from '../raffles/tickets';
import { eventually, sum } from '../support';
import { refused, tap } from '../support/steps';
import { buy, decided, verdictOf } from '../support/tries';

/** What a `LaterHistory` left unfinished goes on. An API process and a worker of this build must be running. */
export function itContinuesLaterFeatures(qiang, history) {
  const { steps, tickets, users } = history;

  it("counts paid, direct and journalled purchases towards a promotion's limit", async () => {
    const [paid, cancelled, direct, journalled] = users;
    const { sales } = await steps.read(`promotions/${history.promotion.id}`);
    const untouched = sales.find(({ sku }) => sku === 'shoe-40');
    for (const user of [paid, direct, journalled])
      expect(await buy(user, untouched)).toMatchObject(refused('limit_reached'));
    expect(verdictOf(await buy(cancelled, untouched))).toBe('won');
  });

  it('knows which order took its unit again, which only a stock move said', async () => {
    expect(await qiang.sql('SELECT id FROM orders WHERE retakenAt IS NOT NULL')).toEqual([
      { id: history.retaken.id },
    ]);
  });

  it('resumes the sales of a promotion that was paused', async () => {
    const { id } = history.slotted;
    const paused = (is) => qiang.admin.list(`/v1/admin/sales?promotionId=${id}&paused=${is}`);
    expect(await paused(true)).toHaveLength(4);
    await qiang.admin.post(`/v1/admin/promotions/${id}/resume`);
    expect(await paused(false)).toHaveLength(4);
  });

  it('answers a purchase key with its purchase, also once that has been cancelled', async () => {
    const [{ user, path, id }] = history.keyed.slice(-1);
    await user.post(`/v1/orders/${(await user.get(`${path}/${id}`)).body.orderId}/cancel`);
    for (const { user, path, key, id } of history.keyed)
      expect(await decided(() => user.post(path, {}, { key }))).toMatchObject({
        status: 200,
        body: { id, status: 'cancelled' },
      });
  });

  it('settles the taps in the journal, and gives out exactly the rest of the round', async () => {
    const { rain, pendingTaps } = history;
    const wins = () => qiang.admin.list(`/v1/admin/rains/${rain.id}/wins`);
    const journalled = pendingTaps.map(({ user, number }) =>
      expect.objectContaining({ userId: user.id, tap: number }),
    );
    await eventually(async () => expect(await wins()).toEqual(expect.arrayContaining(journalled)));
    for (const { user, number } of pendingTaps)
      expect((await tap(user, rain, number)).body).toMatchObject({ won: true, tap: number });

    const [{ count, amount }] = rain.rounds;
    await eventually(() => tap(qiang.user(), rain).then(async () => (await wins()).length === count));
    expect((await tap(qiang.user(), rain)).body.won).not.toBe(true);
    expect(sum((await wins()).map((win) => win.amount))).toBe(amount);
  });

  it('draws the raffles that were open or waited for their beacon, and every draw verifies', async () => {
    const { openRaffle, sealedRaffle, drawnRaffle } = history;
    await tickets.draw(openRaffle);
    for (const raffle of [openRaffle, sealedRaffle, drawnRaffle]) {
      // A beacon comes 30 s after its list, and a quick machine gets here much sooner.
      await eventually(
        async () => (await qiang.admin.list(`/v1/admin/orders?saleId=${raffle.id}`)).length === 1,
        { timeoutMs: 50_000 },
      );
      expect(await qiang.cli(['verify', `${qiang.url}/v1/sales/${raffle.id}`])).toMatchObject({ code: 0 });
    }
  });

  it('offers a returned unit to the next on the waiting list', async () => {
    const { orderId } = await mine(users[0], history.listedSale);
    await steps.cancel({ id: orderId, userId: users[0].id });
    await tickets.untilStatuses(history.listedSale, ['withdrawn', 'passed_over', 'offered', 'offered']);
  });

  it('takes the payment of a checkout that was open, and pays its refund', async () => {
    const { openCheckout } = history;
    await history.payAtProvider(openCheckout);
    const { body: refund } = await steps.refund({ id: openCheckout.orderId });
    expect(await steps.untilStatus(`refunds/${refund.id}`, 'completed')).toMatchObject({ automatic: true });
  });
}
