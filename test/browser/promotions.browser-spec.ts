import { act, button, card, closed, LANGUAGES, mistakesOn, submit } from './pages';
import { useStage } from './stage';

const stage = useStage();

describe.each(LANGUAGES)('a promotion, in $locale', ({ locale, t, word }) => {
  it('is made in the console, which asks about a price of 0, and is run from its grid', async () => {
    const page = await stage.console('#/promotions', { locale });
    const offer = {
      'sales.0.sku': 'sample',
      'sales.0.title': 'Sample',
      'sales.0.price': '0',
      'sales.0.quantity': '7',
    };
    const days = { from: '2099-11-10', until: '2099-11-11', times: '9:00，9:30' };
    await act(page, t('New promotion'), {
      title: 'Double eleven',
      ...days,
      ...offer,
      earlyGroup: 'vip',
      earlySeconds: '600',
    });
    await page.getByLabel(t('Yes, that is what I mean')).check();
    await submit(page);
    expect(await mistakesOn(page)).toEqual({
      times: t('The slot of {day} at {time} would start before the one before it has ended.', {
        day: '2099-11-10',
        time: '09:30',
      }),
    });
    await submit(page, { times: '10:00 20:00' });
    const cells = card(page, t('Stock')).getByRole('link');
    await cells.nth(3).waitFor();

    await act(page, t('Add a sale'), { sku: 'shoe', title: 'Shoe', price: '199', quantity: '200' });
    await cells.nth(7).waitFor();
    await act(page, t('Edit'), { perUserLimit: '2' });
    await closed(page);
    await act(page, t('Pause'));
    await cells.nth(7).getByText(word('paused')).waitFor();
    expect(await cells.nth(7).innerText()).toContain('0 / 200');
    const { perUserLimit, slots, sales } = await stage.read(page.url().split('#/')[1]);
    expect([perUserLimit, slots[0].startsAt, sales[7].earlyAccess]).toEqual([
      2,
      '2099-11-10T02:00:00.000Z',
      { group: 'vip', seconds: 600 },
    ]);
    // The free sample keeps a limit of its own.
    expect([sales[0].perUserLimit, sales[7].perUserLimit]).toEqual([1, 2]);

    await cells.nth(7).click();
    await page.getByText(t('Its promotion is paused')).waitFor();
    const shoe = () => stage.read(`sales/${sales[7].id}`);
    for (const [typed, expected] of [
      ['1', { perUserLimit: 1, followsPromotionLimit: false }],
      ['', { perUserLimit: 2, followsPromotionLimit: true }],
    ]) {
      await act(page, t('Edit'), { perUserLimit: typed });
      await closed(page);
      expect(await shoe()).toMatchObject(expected);
      await page.getByText(t('At most {perUserLimit} per user', expected)).waitFor();
    }
    await act(page, t('Pause'));
    await button(page, t('Resume')).click();
    await page.getByText(t('It stays paused until its promotion is resumed.')).waitFor();
  });
});
