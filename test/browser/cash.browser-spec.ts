import { EN } from '../../web/elements/texts/en';
import { ZH } from '../../web/elements/texts/zh';
import { unique } from '../support';
import { Host } from './host';
import { act, button, card, closed, LANGUAGES, loseAnswer, sees } from './pages';
import { useStage } from './stage';

const host = new Host();
beforeAll(() => host.start(stage));
afterAll(() => host.stop());
const stage = useStage(() => ({ CORS_ORIGINS: host.url, PAYOUT_REVIEW_ABOVE: '1000' }));

/** A button rests for a moment after it appears, which a key press need not wait for. */
const press = (page, name) => button(page, name).press('Enter');

describe.each(LANGUAGES)('real money, in $locale', ({ locale, t, word }) => {
  const texts = locale === 'en' ? EN : ZH;
  const shown = (name, amount) => texts[name].replace('{amount}', amount);

  it('tops up and withdraws in the wallet, and an operator reviews and refunds', async () => {
    const userId = unique('li');
    await stage.post(`wallets/${userId}/deposits`, { amount: 3_000 });
    const office = await stage.console(`#/users?userId=${userId}`, { locale });
    await act(office, t('Set the payee'), { provider: 'pretend', account: `<b>${userId}` });
    await sees(card(office, word('payouts')), `<b>${userId}`);

    const page = await host.show(`<qiang-wallet token-url="/token" lang="${locale}"></qiang-wallet>`, {
      userId,
    });
    const amount = page.locator('[name=amount]');
    await press(page, texts.topUp);
    await amount.fill('19.999');
    await sees(page, texts.notAnAmount);
    await amount.fill('19.9');
    await amount.press('Enter');
    await button(page, 'Pay, and lose the notification').click();
    await sees(page, shown('topUpPaid', '¥19.90'));
    await sees(page, '¥49.90');
    await press(page, texts.back);

    await press(page, texts.payOut);
    await sees(page, shown('withdrawable', '¥30.00'));
    await amount.fill('31');
    await amount.press('Enter');
    await sees(page, texts.not_withdrawable);
    await amount.fill('12');
    await loseAnswer(page, '**/v1/wallet/payouts');
    await amount.press('Enter');
    await sees(page, shown('payout_in_review', '¥12.00'));
    await sees(page, '¥37.90');

    await office.goto(`${stage.url}/console/#/payouts`);
    await button(office, t('Approve')).waitFor();
    await act(card(office, word('in_review')), t('Approve'));
    await sees(card(office, word('completed')), userId);
    await page.reload();
    await sees(page, shown('payout_completed', '¥12.00'));

    await office.goto(`${stage.url}/console/#/topups?userId=${userId}`);
    await act(office, t('Refund'), { amount: '5' });
    await closed(office);
    await sees(office, '¥5.00');
    expect(await stage.read(`wallets/${userId}`)).toMatchObject({ balance: 3_290, withdrawable: 1_800 });
  });
});
