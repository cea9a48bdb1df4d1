import { rush, unique } from '../support';
import { tap } from '../support/steps';
import { act, button, card, figure, insist, LANGUAGES, mistakesOn, sees, submit } from './pages';
import { useStage } from './stage';

const stage = useStage();

describe.each(LANGUAGES)('a rain, in $locale', ({ locale, t, word }) => {
  it('is made in the console, which says what its odds mean, shows its wins and ends it', async () => {
    const senderId = unique('sponsor');
    await stage.post(`wallets/${senderId}/deposits`, { amount: 10_000 });
    const page = await stage.console('#/rains', { locale });
    const round = { 'rounds.0.startsAt': '2098-01-01T10:00', 'rounds.0.endsAt': '2099-01-01T10:00' };
    await act(page, t('New rain'), {
      title: 'Midnight',
      senderId,
      ...round,
      'rounds.0.amount': '0.05',
      'rounds.0.count': '10',
    });
    expect(Object.keys(await mistakesOn(page))).toEqual(['rounds.0.amount']);
    await page.getByRole('status').filter({ hasText: '15,000' }).filter({ hasText: '79%' }).waitFor();
    await page.locator('[name=isPaced]').uncheck();
    await submit(page, { 'rounds.0.startsAt': '2020-01-01T10:00', 'rounds.0.amount': '100', odds: '100' });
    await insist(page, t);
    await sees(card(page, t('Rounds')), word('open'));

    const id = page.url().split('/').at(-1);
    await rush(3, (index) => tap(stage.user(`fan-${index}`), { id }));
    await Promise.all([sees(figure(page, t('Wins')), '3'), sees(card(page, t('Luckiest')), 'fan-2')]);
    await act(card(page, t('Rounds')), t('End now'));
    await sees(figure(page, t('Budget left')), '¥0.00');
  });

  it('is edited, gets coupons, and has a farm’s winnings taken back', async () => {
    const senderId = unique('sponsor');
    await stage.post(`wallets/${senderId}/deposits`, { amount: 2_000 });
    const round = (year, prizes) => ({
      startsAt: `${year}-01-01T00:00:00Z`,
      endsAt: `${year + 40}-01-01T00:00:00Z`,
      amount: 900,
      count: 3,
      prizes,
    });
    const rounds = [round(2020, []), round(2090, [{ code: 'tea', title: 'Tea', count: 2 }])];
    const terms = { senderId, title: 'Noon', tapsPerRound: 5, winsPerUser: 1, odds: 1, pace: 'none', rounds };
    const rain = await stage.post('rains', terms);
    await rush(3, () => tap(stage.user(unique('fake')), rain));
    const page = await stage.console(`#/rains/${rain.id}`, { locale });
    await act(page.locator('.heading'), t('Edit'), { odds: '7' });
    await sees(page, t('{percent}% are lucky', { percent: 7 }));
    await act(card(page, t('Rounds')), t('Edit'), { amount: '11' });
    await sees(card(page, t('Rounds')), '¥0.00 / ¥11.00');

    const upload = async (text) => {
      await page
        .locator('[name=body]')
        .setInputFiles({ name: 'codes.txt', mimeType: 'text/plain', buffer: Buffer.from(text) });
      await submit(page);
    };
    await button(page, t('Upload codes')).click();
    await upload('A1\nA1');
    expect(await mistakesOn(page)).toEqual({
      body: t('The code on line {line} is in this rain already.', { line: 2 }),
    });
    await upload('A1\nB2');
    await button(page, t('Replace codes')).waitFor();

    await button(page, t('Add it up now')).click();
    await button(page.getByRole('row').filter({ hasText: word('unused') }), t('Take back')).click();
    await submit(page);
    const taken = { blocked: 3, amount: '¥9.00', wallets: 3 };
    await sees(page, t('Newly blocked: {blocked}. Taken back: {amount}. Wallets: {wallets}.', taken));
  });
});
