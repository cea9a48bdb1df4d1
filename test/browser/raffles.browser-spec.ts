import { rush } from '../support';
import { act, card, closed, LANGUAGES, mistakesOn, sees, submit } from './pages';
import { useStage } from './stage';

const stage = useStage();

describe.each(LANGUAGES)('a raffle, in $locale', ({ locale, t, word }) => {
  it('is made and closed in the console, which shows its tickets, its draw and its offers', async () => {
    const page = await stage.console('#/sales', { locale });
    await act(page, t('New raffle'), {
      title: 'Sneaker',
      sku: 'sneaker',
      quantity: '1',
      price: '99',
      closesAt: '2099-01-01T10:00',
    });
    expect(await mistakesOn(page)).toEqual({ closesAt: t('This must be before the end of the sale.') });
    await submit(page, { endsAt: '2099-01-02T10:00' });
    await closed(page);
    const [draw, tickets] = [card(page, t('The draw')), card(page, t('Tickets'))];
    await sees(draw, word('open'));
    const id = page.url().split('/').at(-1);
    await rush(2, (index) => stage.user(`fan-${index}`).post(`/v1/sales/${id}/tickets`));
    await sees(tickets, word('entered'));

    await act(draw, t('Move the close'), { closesAt: '2020-01-01T10:00' });
    await page.getByLabel(t('Yes, that is what I mean')).check();
    await submit(page);
    await Promise.all([sees(tickets, word('offered')), sees(tickets, word('waiting'))]);
    await sees(draw, (await stage.read(`sales/${id}/raffle`)).seed);
  });
});
