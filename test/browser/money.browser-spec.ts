import { readFile } from 'node:fs/promises';
import { eventually, unique } from '../support';
import { act, button, card, closed, LANGUAGES, loseAnswer, mistakesOn, sees, submit } from './pages';
import { useStage } from './stage';

const stage = useStage();

const cellsOf = (row) => row.getByRole('cell').allInnerTexts();
const rowOf = (place, text) => place.getByRole('row').filter({ hasText: text });

describe.each(LANGUAGES.map((language, place) => ({ ...language, year: 2024 + place })))(
  'money, in $locale',
  ({ locale, t, year }) => {
    it('finance reads a day in two time zones, beside the books of a provider, and exports it', async () => {
      const [sale, day] = [await stage.createSale(), `${year}-06-02`];
      const orderId = await stage.order(sale, unique('buyer'));
      const paidAt = `${year}-06-01T18:15:00Z`;
      await stage.post(`orders/${orderId}/payments`, {
        provider: 'bank',
        reference: orderId,
        amount: 500,
        paidAt,
      });
      const books = JSON.stringify({ 8: { taken: 70, differenceCount: 1 } });
      await stage.sql(
        `INSERT INTO statements VALUES ('alipay', ?, 1, 1, '[]', NOW(), ? + INTERVAL 16 HOUR, ?)`,
        [day, `${year}-06-01`, books],
      );

      const page = await stage.console(`#/money?firstDay=${day}&lastDay=${day}`, { locale });
      const days = card(page, t('By day'));
      await sees(rowOf(page, t('In all')), '¥5.00');
      expect(await cellsOf(rowOf(days, 'alipay'))).toEqual([
        ...[day, 'alipay', '¥0.00\n¥0.70', '–', '–', '–', '–'],
        t('Differences: {count}', { count: 1 }),
      ]);
      const [download] = await Promise.all([page.waitForEvent('download'), button(days, '↓ CSV').click()]);
      expect(await readFile(await download.path(), 'utf8')).toContain(
        `${day},Asia/Shanghai,bank,host,CNY,5.00,`,
      );

      const find = async (values) => {
        for (const [name, value] of Object.entries(values)) await page.locator(`[name=${name}]`).fill(value);
        await button(page, t('Find')).click();
      };
      await find({ firstDay: `${year}-06-01`, timeZone: 'UTC' });
      await sees(rowOf(days, 'alipay'), t('Not checked yet'));
      await sees(rowOf(days, 'bank'), `${year}-06-01`);
      await find({ firstDay: `${year}-01-01` });
      await sees(
        page,
        t('A period has 1 to {maximum} days, from its first day to its last.', { maximum: 92 }),
      );
    });

    it('shows what a late payer is owed, and says when a step of the refund records nothing', async () => {
      const [sale, userId] = [await stage.createSale(), unique('late')];
      const orderId = await stage.order(sale, userId);
      await stage.post(`orders/${orderId}/cancel`);
      const { refundId } = await stage.post(`orders/${orderId}/payments`, {
        provider: 'bank',
        reference: orderId,
        amount: 500,
      });
      const page = await stage.console(`#/orders?userId=${userId}`, { locale });
      const expectOwed = (paidBack, owed) =>
        eventually(async () => {
          const headings = await page.getByRole('columnheader').allInnerTexts();
          const cells = await cellsOf(rowOf(page, userId));
          expect([t('Paid back'), t('Owed')].map((name) => cells[headings.indexOf(name)])).toEqual([
            paidBack,
            owed,
          ]);
        });
      await expectOwed('–', '¥5.00');

      await stage.post(`refunds/${refundId}/complete`, { reference: 'first' });
      await stage.post(`refunds/${refundId}/fail`, { reference: 'first', note: 'Sent back' });
      await page.goto(`${stage.url}/console/#/refunds/${refundId}`);
      await act(page, t('Refused'), { reference: 'first', note: 'Again' });
      expect(await mistakesOn(page)).toEqual({
        reference: t('Nothing was recorded, since this refusal is on record already.'),
      });
      await page.reload();
      await act(page, t('Paid back'), { reference: 'first' });
      expect(await mistakesOn(page)).toEqual({
        reference: t(
          'Nothing was recorded: this reference has failed since, and the money is still owed. Another payment needs its own.',
        ),
      });
      await loseAnswer(page, '**/complete');
      await submit(page, { reference: 'second' });
      await sees(page, t('No answer came. Trying again is safe.'));
      await submit(page);
      await closed(page);
      await page.goto(`${stage.url}/console/#/orders?orderId=${orderId}`);
      await expectOwed('¥5.00', '–');
    });

    it('says when each report was made, and makes it again after a change', async () => {
      const sale = await stage.createSale();
      await stage.paidOrder(sale);
      await stage.post(`sales/${sale.id}/close`);
      const page = await stage.console(`#/sales/${sale.id}`, { locale });
      const asOf = (place) =>
        place
          .getByText(t('As of {time}', { time: '' }))
          .first()
          .getAttribute('datetime');
      const report = card(page, t('Report'));
      const first = await asOf(report);
      await act(page, t('Refund'), { amount: '1.23' });
      await sees(report, '¥1.23');
      expect((await asOf(report)) > first).toBe(true);

      await page.goto(`${stage.url}/console/#/audit`);
      await button(page, t('Run the audit')).click();
      expect((await asOf(card(page, t('Stock and money')))) > first).toBe(true);
    });
  },
);
