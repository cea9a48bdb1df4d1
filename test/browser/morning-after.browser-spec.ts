import { readFile } from 'node:fs/promises';
import { unique } from '../support';
import { act, button, card, LANGUAGES } from './pages';
import { useStage } from './stage';

const stage = useStage();

const shows = (place, text) => place.filter({ hasText: text }).waitFor();

async function downloaded(page, from) {
  const [download] = await Promise.all([page.waitForEvent('download'), from.click()]);
  return readFile(await download.path(), 'utf8');
}

describe.each(LANGUAGES)('the morning after, in $locale', ({ locale, t, word }) => {
  it("finance reads an ended sale's report, and exports that sale in its own time zone", async () => {
    const sale = await stage.createSale({ releases: [{ quantity: 1 }] });
    const order = await stage.paidOrder(sale);
    const other = await stage.paidOrder(await stage.createSale());
    await stage.user('late').post(`/v1/sales/${sale.id}/purchases`);
    await stage.post(`sales/${sale.id}/close`);

    const page = await stage.console(`#/sales/${sale.id}`, { locale });
    const report = card(page, t('Report'));
    await Promise.all([
      shows(report, '¥5.00'),
      shows(report, `${word('sold_out')}: 1`),
      report.getByRole('img').waitFor(),
    ]);
    await report.getByRole('link', { name: t('Export for finance') }).click();
    const exports = card(page, t('Export for finance'));
    await exports.getByLabel(t('Write times in')).fill('Asia/Shanghai');
    const csv = await downloaded(page, button(exports, `↓ ${word('orders')}`));
    expect([order.id, 'createdAt (Asia/Shanghai)', other.id].map((text) => csv.includes(text))).toEqual([
      true,
      true,
      false,
    ]);
  });

  it('support sees why a user got nothing, hands them their data, and erases them', async () => {
    const [userId, sale] = [unique('li'), await stage.createSale()];
    const orderId = await stage.order(sale, userId);
    await stage.post('blocklist', { userIds: [userId], cancelUnpaid: true });

    const page = await stage.console(`#/users?userId=${userId}&saleId=${sale.id}`, { locale });
    await shows(
      card(page, t('Timeline')),
      t('{time}, when {operator} blocked the buyer', { time: '', operator: 'admin' }),
    );
    await shows(card(page, t('In this sale')), t('Blocked while it was open') + t('Yes'));
    const personal = card(page, t('Personal data'));
    expect(
      JSON.parse(await downloaded(page, button(personal, `↓ ${t('All their data')}`))).records.orders,
    ).toMatchObject([{ id: orderId }]);

    await act(personal, t('Erase'));
    await shows(
      personal,
      `${t('The user is blocked.')} ${t('They have a part in something that has not ended.')}`,
    );
    await stage.admin.delete(`/v1/admin/blocklist/${userId}`);
    await stage.post(`sales/${sale.id}/close`);
    await act(personal, t('Erase'));
    await Promise.all([
      shows(personal, t('The user is erased.')),
      shows(card(page, t('Timeline')), t('Nothing here yet.')),
    ]);

    const other = card(
      await stage.console(`#/users?userId=${unique('nobody')}`, { locale }),
      t('Personal data'),
    );
    await act(other, t('Erase'));
    await shows(other, t('Nothing names this user.'));
  });

  it('the audit covers what has changed, or everything with its progress', async () => {
    const page = await stage.console('#/audit', { locale });
    const [lastPass] = t('Workers last finished auditing everything: {time}.', { time: '|' }).split('|');
    await shows(page.getByRole('main'), lastPass);
    await button(page, t('Run the audit')).click();
    await shows(page.getByRole('main'), t('All that is live or has changed adds up.'));
    const held = [];
    await page.route(/rule=sale_not_oversold/, (route) => held.push(route));
    await Promise.all([
      page.waitForRequest(/rule=sale_not_oversold/),
      button(page, t('Audit everything')).click(),
    ]);
    expect(Number(await page.getByRole('progressbar').getAttribute('value'))).toBeGreaterThan(0);
    await held[0].continue();
    await shows(page.getByRole('main'), t('Every unit and every cent adds up.'));
  });
});
