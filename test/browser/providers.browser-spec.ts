import { DateTime } from 'luxon';
import { StripeStandIn } from '../servers';
import { act, button, card, closed, figure, LANGUAGES, mistakesOn, sees, submit } from './pages';
import { useStage } from './stage';

const stripe = new StripeStandIn();
beforeAll(() => stripe.start());
afterAll(() => stripe.stop());
const stage = useStage(() => ({ ...stripe.env, PUBLIC_URL: 'https://qiang.example' }));

describe.each(LANGUAGES)('the console with a provider, in $locale', ({ locale, t, word }) => {
  it('adjusts an order, follows its refund, and shows a difference in the books', async () => {
    const buyer = stage.user(`buyer-${locale}`);
    const orderId = await stage.order(await stage.createSale(), `buyer-${locale}`);
    const page = await stage.console(`#/orders/${orderId}`, { locale });
    await act(page, t('Adjust'), { adjustment: '-5.01' });
    expect(Object.keys(await mistakesOn(page))).toEqual(['adjustment']);
    await submit(page, { adjustment: '-1.00' });
    await closed(page);

    await sees(card(page, t('Payments')), t('Nothing was paid.'));
    const { body: checkout } = await buyer.post(`/v1/orders/${orderId}/checkouts`, { provider: 'stripe' });
    await sees(card(page, t('Payments')), t('No payment is known yet.'));
    stripe.pay(checkout);
    await stripe.deliver(stripe.outbox.pop(), `${stage.url}/v1/providers/stripe/notifications`);
    await card(page, t('Checkouts'))
      .getByRole('row', { name: `¥4.00 ${word('paid')}` })
      .waitFor();
    stripe.meddle = (operation) => (operation === 'refund' ? '500' : undefined);
    await act(page, t('Refund'));
    await sees(card(page, t('Refunds')), t('Qiang pays it back'));
    expect(await button(page, t('Paid back')).count()).toBe(0);
    stripe.meddle = undefined;
    await sees(card(page, t('Refunds')), word('completed'));

    const { reference } = stripe.addStrayPayment({ number: `${orderId}9`, amount: 77 });
    const day = DateTime.fromMillis(stripe.paidTrades.get(reference).chargedAt, { zone: 'UTC' }).toISODate();
    await page.goto(`${stage.url}/console/#/providers`);
    await act(page, t('Check a day'), { day });
    await figure(page, day)
      .getByRole('row', { name: `${reference} – ¥0.77` })
      .waitFor();
    await card(page, t('Set-up')).getByText('Stripe has no enabled endpoint').waitFor();
    await sees(card(page, 'stripe'), t('Qiang makes at most {limit} calls a second.', { limit: 25 }));
  });

  it("shows a refund made in Stripe's dashboard, a dispute, and a price below the minimum", async () => {
    const userId = `disputer-${locale}`;
    const orderId = await stage.order(await stage.createSale(), userId);
    const { body: checkout } = await stage
      .user(userId)
      .post(`/v1/orders/${orderId}/checkouts`, { provider: 'stripe' });
    stripe.pay(checkout);
    stripe.refundByHand(stripe.trades.get(checkout.id), 100);
    stripe.openDispute(stripe.trades.get(checkout.id));
    for (const each of stripe.outbox.splice(0))
      await stripe.deliver(each, `${stage.url}/v1/providers/stripe/notifications`);
    const page = await stage.console(`#/orders/${orderId}`, { locale });
    await sees(card(page, t('Payments')), word('dispute_open'));
    await sees(card(page, t('Refunds')), t('Made at the provider'));
    expect(await button(page, t('Refund')).count()).toBe(0);

    await page.goto(`${stage.url}/console/#/sales/${(await stage.createSale({ price: 99 })).id}`);
    await sees(
      page,
      t('{provider} is likely to refuse a total below {minimum}, and one unit costs less.', {
        provider: 'stripe',
        minimum: '¥4.00',
      }),
    );
  });
});
