import { rush, unique } from '../support';
import { tap } from '../support/steps';
import { act, card, closed, figure, LANGUAGES, mistakesOn, sees, submit } from './pages';
import { useStage } from './stage';

const stage = useStage();

describe.each(LANGUAGES)('a rain, in $locale', ({ locale, t, word }) => {
  it('is made in the console, which says what its odds mean, shows its wins and ends it', async () => {
    const senderId = unique('sponsor');
    await stage.post(`wallets/${senderId}/deposits`, { amount: 10_000 });
    const page = await stage.console('#/rains', { locale });
    const round = { 'rounds.0.startsAt': '2020-01-01T10:00', 'rounds.0.endsAt': '2099-01-01T10:00' };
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
    await submit(page, { 'rounds.0.amount': '100', odds: '100' });
    await closed(page);
    await sees(card(page, t('Rounds')), word('open'));

    const id = page.url().split('/').at(-1);
    await rush(3, (index) => tap(stage.user(`fan-${index}`), { id }));
    await Promise.all([sees(figure(page, t('Wins')), '3'), sees(card(page, t('Luckiest')), 'fan-2')]);
    await act(card(page, t('Rounds')), t('End now'));
    await sees(figure(page, t('Budget left')), '¥0.00');
  });
});
