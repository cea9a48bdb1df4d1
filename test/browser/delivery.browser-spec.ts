import { DELIVERY, HOME } from '../delivery/terms';
import { inSeconds } from '../support';
import { act, button, card, closed, LANGUAGES, mistakesOn, sees, submit } from './pages';
import { useStage } from './stage';

const stage = useStage();
const MARKUP = '<img src=x onerror=alert(1)><b>Li</b>';

describe.each(LANGUAGES)('delivery in the console, in $locale', ({ locale, t, word }) => {
  it('sets up the options, approves only the address that it showed, and corrects a paid one', async () => {
    const sale = await stage.createSale();
    const page = await stage.console(`#/sales/${sale.id}`, { locale });
    const option = (row, fields) =>
      Object.fromEntries(
        Object.entries(fields).map(([name, text]) => [`delivery.options.${row}.${name}`, text]),
      );
    await button(page, t('Edit')).click();
    for (let row = 0; row < 2; row++) await button(page, t('Add a delivery option')).click();
    await page.locator('[name="delivery.needsApproval"]').check();
    await submit(page, {
      ...option(0, { title: 'Air', code: 'post', fee: '25' }),
      ...option(1, { title: 'Post', code: 'post', fee: '8', countries: 'cn sg' }),
    });
    expect(await mistakesOn(page)).toEqual({ 'delivery.options.1.code': t('Another one has this code.') });
    await submit(page, option(0, { code: 'air' }));
    await page.getByText('Air ¥25.00 / Post ¥8.00').waitFor();
    await button(page, t('Edit')).click();
    await button(page.getByRole('dialog'), t('Remove')).first().click();
    await submit(page);
    await closed(page);
    expect((await stage.read(`sales/${sale.id}`)).delivery).toEqual({
      options: [{ code: 'post', title: 'Post', fee: 800, needsAddress: true, countries: ['CN', 'SG'] }],
      needsApproval: true,
    });

    const id = await stage.order(sale, locale);
    const choose = (address) =>
      stage.user(locale).put(`/v1/orders/${id}/delivery`, { option: 'post', address });
    await choose(HOME);
    await page.goto(`${stage.url}/console/#/orders?status=awaiting_approval`);
    await button(page, t('Approve')).click();
    await choose({ ...HOME, name: MARKUP });
    await submit(page);
    await page.getByRole('dialog').getByRole('alert').waitFor();
    expect((await stage.read(`orders/${id}`)).delivery.status).toBe('awaiting_approval');

    await page.goto(`${stage.url}/console/#/orders/${id}`);
    const delivery = card(page, t('Delivery'));
    await sees(delivery, MARKUP);
    await act(page, t('Approve'), { adjustment: '1' });
    await sees(delivery, word('approved'));
    await stage.post(`orders/${id}/payments`, { provider: 'bank', reference: id, amount: 1_400 });
    await sees(page, word('paid'));
    await act(delivery, t('Change the address'), { country: 'China' });
    expect(Object.keys(await mistakesOn(page))).toEqual(['country']);
    await submit(page, { line1: '9 Silk Road', country: 'cn' });
    await sees(delivery, '9 Silk Road');
    await page.goto(`${stage.url}/console/#/users?userId=${locale}`);
    await card(page, t('Timeline')).getByText(`Post: ${MARKUP}, ${HOME.phone}, 9 Silk Road`).waitFor();
  });
});

it("changes a promotion's delivery in its sales", async () => {
  const sales = [
    { sku: 'shoe', title: 'Shoe', price: 500, releases: [{ quantity: 1 }], endsAt: inSeconds(600) },
  ];
  const { id } = await stage.post('promotions', { title: 'Drop', sales, delivery: DELIVERY });
  const page = await stage.console(`#/promotions/${id}`);
  await act(page, 'Edit', { 'delivery.options.1.fee': '30' });
  await closed(page);
  const [post, air, pickup] = DELIVERY.options;
  expect((await stage.read(`promotions/${id}`)).sales[0].delivery.options).toMatchObject([
    post,
    { ...air, fee: 3_000 },
    pickup,
  ]);
});
