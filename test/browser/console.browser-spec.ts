import { Redis } from 'ioredis';
import { readFileSync } from 'node:fs';
import { createConnection } from 'mysql2/promise';
import { eventually, outcomeOf } from '../support';
import { act, button, closed, figure, loseAnswer, sees, submit } from './pages';
import { useStage } from './stage';

const HTML = '<img src=x onerror=alert(1)><b>bold</b>';

const stage = useStage();

it('takes a sale from its creation to a refund, with a title that holds HTML', async () => {
  const operator = await stage.console('#/sales');
  await act(operator, 'New sale', { title: HTML, sku: 'teapot', quantity: '3', price: '19.9' });
  await sees(operator.getByRole('heading'), HTML);

  const buyer = await stage.phone();
  const offer = buyer.getByRole('article', { name: HTML });
  await sees(offer, HTML);
  await button(offer, 'Buy now').click();
  await offer.getByRole('button', { name: 'Pay from wallet' }).click();
  await sees(offer, 'It is yours!');
  await sees(buyer.locator('qiang-wallet'), '¥480.10');
  expect(await buyer.evaluate('document.documentElement.scrollWidth')).toBe(320);

  await sees(figure(operator, 'Sold'), '1');
  const order = operator.getByRole('row', {
    name: await buyer.locator('.visitor').getByText('guest').innerText(),
  });
  await sees(order, 'Paid');
  await act(operator, 'Refund');
  await sees(order, 'Refunded');
  await act(operator, 'Restock');
  await sees(figure(operator, 'Available'), '3');
  await buyer.reload();
  await sees(buyer.locator('qiang-wallet'), '¥500.00');

  await operator.getByRole('link', { name: 'Audit' }).click();
  await button(operator, 'Audit everything').click();
  await sees(operator, 'Every unit and every cent adds up.');
  await operator.getByRole('link', { name: 'Action log' }).click();
  await sees(operator, 'Refund an order ¥19.90');
});

it('records that a refund was paid back, and then that it failed after all', async () => {
  const order = await stage.paidOrder(await stage.createSale());
  const refund = await stage.post(`orders/${order.id}/refunds`);
  const page = await stage.console('#/refunds');

  await act(page, 'Paid back', { reference: 're_1' });
  await act(page, 'Failed after all', { note: HTML });

  await eventually(async () =>
    expect((await stage.admin.get(`/v1/admin/refunds/${refund.id}`)).body).toMatchObject({
      status: 'failed',
      steps: [{ reference: 're_1' }, { reference: 're_1', note: HTML }],
    }),
  );
});

it('controls a running sale, names a bad field, and asks before closing', async () => {
  const { id, startsAt, endsAt } = await stage.createSale({ title: 'Cup' });
  const read = async () => (await stage.admin.get(`/v1/admin/sales/${id}`)).body;
  const page = await stage.console(`#/sales/${id}`);

  await act(page, 'Edit', { price: '0' });
  await sees(page, 'A price of 0 gives the units away: each order is paid at once.');
  await button(page, 'Back').click();
  await submit(page, { price: '0.29' });
  await act(page, 'Pause');
  await sees(page, 'Paused');
  await button(page, 'Close').click();
  await button(page, 'Back').click();
  expect(await read()).toMatchObject({ status: 'paused', price: 29, startsAt, endsAt });

  await act(page, 'Close');
  await sees(page, 'Ended');
});

it('keeps a dialog that is opened just as the one before it closes', async () => {
  const { id } = await stage.createSale({ title: 'Mug' });
  const page = await stage.console(`#/sales/${id}`);
  const pause = await button(page, 'Pause').elementHandle();
  await button(page, 'Edit').click();

  await button(page, 'Back').evaluate((back, next) => {
    const told = new Promise((resolve) => back.closest('dialog').addEventListener('close', resolve));
    back.click();
    next.click();
    return told.then(() => undefined);
  }, pause);

  await button(page.getByRole('dialog', { name: 'Pause “Mug”?' }), 'Pause').click();
  await sees(page, 'Paused');
});

it('loads stock once when the answer is lost and the operator tries again', async () => {
  const { id } = await stage.createSale({ title: 'Saucer' });
  const page = await stage.console(`#/sales/${id}`);
  await loseAnswer(page, '**/releases');

  await act(page, 'Load stock', { quantity: '10' });
  await sees(page, 'No answer came. Trying again is safe.');
  await button(page.getByRole('dialog'), 'Load stock').click();
  await closed(page);
  expect((await stage.admin.get(`/v1/admin/sales/${id}`)).body.stock.loaded).toBe(30);
});

it('asks for the order of dates in a sheet, and shows its warnings', async () => {
  const page = await stage.console('#/spreadsheets');
  const csv =
    'SKU,Title,Price,List price,Quantity,Start,End\njug,Jug,59,19.90,7,1/2/2099 10:00,1/2/2099 11:00';
  await page
    .getByLabel('File')
    .setInputFiles({ name: 'a.csv', mimeType: 'text/csv', buffer: Buffer.from(csv) });
  await button(page, 'Check').click();
  await page.getByRole('row', { name: /^2 Start .*order of dates/ }).waitFor();

  await page.getByLabel('Order of dates').selectOption({ label: 'Day, month, year' });
  await button(page, 'Check').click();
  await page.getByRole('row', { name: /^2 Price .*swapped/ }).waitFor();
  await button(page, 'Import').click();
  await sees(page, 'Created');
  expect(await stage.admin.list('/v1/admin/sales?sku=jug')).toMatchObject([
    { startsAt: '2099-02-01T02:00:00.000Z' },
  ]);
});

it('checks a sheet before importing it, and exports a report', async () => {
  const page = await stage.console('#/spreadsheets');
  const check = async (price) => {
    const csv = `SKU,Title,Price,Quantity,Starts at,Ends at\nkettle,Kettle,${price},7,2099-11-11 10:00,2099-11-11 11:00`;
    await page
      .getByLabel('File')
      .setInputFiles({ name: 'a.csv', mimeType: 'text/csv', buffer: Buffer.from(csv) });
    await button(page, 'Check').click();
  };
  const imported = () => stage.admin.list('/v1/admin/sales?sku=kettle');

  await check('cheap');
  await page.getByRole('row', { name: /^2 Price .*cheap/ }).waitFor();
  await check('49.90');
  await sees(page, '¥49.90');
  expect(await imported()).toEqual([]);
  await button(page, 'Import').click();
  await sees(page, 'Created');
  expect(await imported()).toMatchObject([{ price: 4990, startsAt: '2099-11-11T02:00:00.000Z' }]);

  await stage.admin.post('/v1/admin/wallets/exported-user/deposits', { amount: 1 });
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, '↓ Ledger').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toContain('exported-user');
});

it('lets a read-only operator look, in Chinese, and see the queues until signing out', async () => {
  const { id } = await stage.createSale({ title: '茶杯' });
  const page = await stage.console(`#/sales/${id}`, { token: stage.readOnlyToken, locale: 'zh-CN' });
  const boardStatus = async () => (await page.request.get(`${stage.url}/console/queues/api/queues`)).status();
  await sees(page, '进行中');
  await sees(page, '立即统计');
  expect(await page.getByRole('main').getByRole('button').allInnerTexts()).toEqual(['立即统计']);
  expect(await boardStatus()).toBe(401);

  await button(page, '队列 ↗').click();
  await sees(page, 'drain');
  expect(await boardStatus()).toBe(200);

  await page.goBack();
  await button(page, '退出').click();
  await button(page, '登录').waitFor();
  expect(await boardStatus()).toBe(401);
  expect(stage.logs).not.toContain(stage.readOnlyToken);
});

it('shows that webhooks are stopped, and resumes them', async () => {
  const mysql = await createConnection(stage.settings.MYSQL_URL);
  await mysql.query(`UPDATE event_cursors SET stoppedAt = UTC_TIMESTAMP(3) WHERE name = 'webhooks'`);
  await mysql.end();

  const page = await stage.console('#/overview');
  const notice = page.getByText('the receiver answered 410 Gone');
  await notice.waitFor();
  await act(page, 'Resume');
  await notice.waitFor({ state: 'detached' });
  expect((await stage.admin.get('/v1/admin/webhooks')).body.stoppedAt).toBeNull();
});

it('says when a check could not run, and shows no figure that it could not read', async () => {
  await stage.createSale({ title: 'Bowl' });
  const page = await stage.console('#/audit');
  const redis = new Redis(stage.settings.REDIS_URL);
  await redis.acl('SETUSER', 'default', '-eval', '-evalsha', '-xlen');
  try {
    await button(page, 'Check now').click();
    await page.getByRole('alert').getByText('The check did not finish.').waitFor();
    expect(await page.getByText('Checked:').count()).toBe(0);
    await page.getByRole('link', { name: 'Overview' }).click();
    await page.getByRole('alert').waitFor();
    await sees(figure(page, 'Wins'), '–');
  } finally {
    await redis.acl('SETUSER', 'default', '+@all').finally(() => redis.disconnect());
  }
});

// Last, because the crowd stays for half a minute.
it('opens a campaign packet whose greeting holds HTML, and lets a crowd finish it', async () => {
  const operator = await stage.console('#/users?userId=brand');
  await act(operator, 'Deposit', { amount: '100' });
  await sees(operator, 'Balance ¥100.00');
  await operator.getByRole('link', { name: 'Red packets' }).click();
  await act(operator, 'New campaign', { greeting: HTML, senderId: 'brand', amount: '100', count: '20' });
  await sees(operator.getByRole('heading'), HTML);

  const visitor = await stage.phone(`/demo/#${operator.url().split('/').pop()}`);
  await sees(visitor, HTML);
  await button(visitor, 'Open').click();
  await sees(
    figure(operator, 'Claimed'),
    await visitor.locator('[part=amount] .unseen').first().textContent(),
  );

  await button(visitor, 'Send a crowd').first().click();
  await sees(operator, 'Finished');
  await operator.getByRole('img', { name: 'Shares by size' }).locator('canvas').waitFor();
  await operator.getByRole('link', { name: 'Overview' }).click();
  await figure(operator, 'Refusals')
    .getByText(/^[1-9]/)
    .waitFor();

  const crowds = await Promise.all([1, 2].map(() => stage.admin.post('/demo/api/packets/another/crowd')));
  expect(crowds.map(outcomeOf)).toContain('invalid_state');
});
