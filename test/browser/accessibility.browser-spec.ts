import { AxeBuilder } from '@axe-core/playwright';
import { inSeconds } from '../support';
import { act, button, LANGUAGES, mistakesOn } from './pages';
import { useStage } from './stage';

const stage = useStage();
const RAIN = {
  ...{ senderId: 'sam', title: 'Rain', tapsPerRound: 9, winsPerUser: 1, odds: 0.1 },
  rounds: [
    {
      startsAt: inSeconds(0),
      endsAt: inSeconds(3600),
      amount: 0,
      count: 0,
      prizes: [{ code: 'tea', title: 'Tea', count: 5 }],
    },
  ],
};
const SHOE = {
  sku: 'shoe',
  title: 'Shoe',
  price: 5,
  endsAt: '2099-01-01T00:00:00Z',
  releases: [{ quantity: 1 }],
};

async function seriousFindings(page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${page.url()} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

describe.each(LANGUAGES)('axe, in $locale', ({ locale, t }) => {
  it('finds nothing serious on any page of the console', async () => {
    const sale = await stage.createSale();
    const order = await stage.paidOrder(sale);
    const refund = await stage.post(`orders/${order.id}/refunds`, { amount: 1 });
    await stage.post(`refunds/${refund.id}/fail`, { note: 'Card closed' });
    await stage.post(`wallets/${order.userId}/deposits`, { amount: 100 });
    const packet = await stage.post('packets', { senderId: order.userId, amount: 100, count: 2 });
    await stage.user('li').post(`/v1/packets/${packet.id}/claims`);
    await stage.post('blocklist', { userIds: [order.userId] });
    await stage.post(`sales/${sale.id}/close`);

    const signIn = await stage.visit('/console/', { locale });
    await button(signIn, t('Sign in')).waitFor();
    const findings = await seriousFindings(signIn);
    const page = await stage.console('', { locale });
    const sections = await page
      .locator('nav a')
      .evaluateAll((links) => links.map(({ hash }) => hash.slice(2)));
    const details = [
      `sales/${sale.id}`,
      `sales/${(await stage.createSale({ raffle: { closesAt: inSeconds(600) } })).id}`,
      `promotions/${(await stage.post('promotions', { title: 'Drop', sales: [SHOE] })).id}`,
      `rains/${(await stage.post('rains', RAIN)).id}`,
      `packets/${packet.id}`,
      `orders/${order.id}`,
      `refunds/${refund.id}`,
    ];
    for (const address of [...sections, ...details, `users?userId=${order.userId}&saleId=${sale.id}`]) {
      await page.goto(`${stage.url}/console/#/${address}`);
      await page.getByRole('heading', { level: 1 }).waitFor();
      await page.getByText(t('Loading…')).first().waitFor({ state: 'detached' });
      findings.push(...(await seriousFindings(page)));
    }
    await page.goto(`${stage.url}/console/#/sales`);
    await act(page, t('New sale'));
    await mistakesOn(page);
    expect([...findings, ...(await seriousFindings(page))]).toEqual([]);
  });
});
