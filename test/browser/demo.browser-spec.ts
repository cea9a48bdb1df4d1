import { eventually, inSeconds, unique } from '../support';
import { button, card, figure, LANGUAGES, loseAnswer, sees, seesNo } from './pages';
import { useStage } from './stage';

const stage = useStage();

async function sendPacket(fields = {}) {
  await stage.post('wallets/brand/deposits', { amount: 100 });
  return stage.post('packets', {
    senderId: 'brand',
    amount: 100,
    count: 1,
    greeting: unique('Luck'),
    ...fields,
  });
}

/** Two taps on one spot, as far apart as a slow thumb's. */
async function doubleTap(target) {
  await target.click({ trial: true });
  const { x, y, height } = await target.boundingBox();
  const { mouse } = target.page();
  await mouse.click(x + 20, y + height / 2);
  await mouse.click(x + 20, y + height / 2, { delay: 250 });
}

async function expectInView(target) {
  await target.waitFor();
  const { y, height } = await target.boundingBox();
  expect([y >= 0, y + height <= target.page().viewportSize().height]).toEqual([true, true]);
}

describe.each(LANGUAGES)('the demo at 320 px, in $locale', ({ locale, t, word }) => {
  const OUTAGE = t('The server is not answering. What you see may be out of date.');
  const visit = (path?) => stage.phone(path, { locale });
  const offerOf = (page, { title }) => page.getByRole('article', { name: title });
  const visitorOf = (page) => page.locator('.visitor').getByText('guest').innerText();

  it('keeps the visitor through an outage, and starts afresh only when the token is refused', async () => {
    const page = await visit();
    const visitor = await visitorOf(page);
    await page.route('**/v1/**', (route) => route.abort());
    await page.reload();
    await sees(page, OUTAGE);
    await page.unrouteAll();
    expect(await visitorOf(page)).toBe(visitor);

    await page.evaluate("sessionStorage.setItem('qiang.demoToken', 'ran.out.token')");
    await page.reload();
    expect(await visitorOf(page)).not.toBe(visitor);
  });

  it('keeps an unpaid order when its sale is gone from the page, and lets the buyer cancel or pay', async () => {
    const sales = [await stage.createSale(), await stage.createSale()];
    const page = await visit();
    for (const sale of sales) {
      await button(offerOf(page, sale), t('Buy now')).click();
      await button(offerOf(page, sale), t('Pay')).waitFor();
      await stage.post(`sales/${sale.id}/close`);
      await offerOf(page, sale).waitFor({ state: 'detached' });
    }
    const [first, second] = sales.map(({ title }) =>
      card(page, t('My orders')).getByRole('listitem').filter({ hasText: title }),
    );
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
    await button(first, t('Cancel order')).click();
    await sees(first, word('cancelled'));
    await button(second, t('Pay')).click();
    await sees(second, word('paid'));
    await sees(figure(page, t('Balance')), '¥495.00');
  });

  it.each([
    ['comes', 0],
    ['is lost', 1],
  ])('pays at the pretend provider, when its notification %s', async (_, choice) => {
    const sale = await stage.createSale({ title: unique('<b>Cup</b>') });
    const page = await visit();
    const offer = offerOf(page, sale);
    await button(offer, t('Buy now')).click();
    await button(offer, t('Pay at a provider')).click();
    await sees(page, `${sale.title} · CNY 5.00`);
    await page.getByRole('button').nth(choice).click();
    await sees(offer, t('Paid. It is yours.'));
    await sees(figure(page, t('Balance')), '¥500.00');
  });

  it('gives a double tap one effect', async () => {
    const sale = await stage.createSale();
    const page = await visit();
    const offer = offerOf(page, sale);
    await button(offer, t('Buy now')).click();
    await button(offer, t('Cancel order')).click();
    await doubleTap(button(offer, t('Buy now')));
    await button(offer, t('Pay')).click({ trial: true });
    const orders = await stage.admin.list(`/v1/admin/orders?saleId=${sale.id}`);
    expect(orders.map(({ status }) => status)).toEqual(['awaiting_payment', 'cancelled']);

    const started = async () => (await stage.admin.list('/v1/admin/sales?sku=demo-teapot')).length;
    const before = await started();
    const start = button(page, t('Start a flash sale in 10 seconds'));
    await doubleTap(start);
    await start.click({ trial: true });
    expect(await started()).toBe(before + 1);
  });

  it('follows a second link to a packet, and offers Open only where there is something to open', async () => {
    const [first, empty, expired] = [await sendPacket(), await sendPacket(), await sendPacket()];
    await stage.user('quick').post(`/v1/packets/${empty.id}/claims`);
    await stage.post(`packets/${expired.id}/expire`);
    const page = await visit(`/demo/#${first.id}`);
    await button(page, t('Open')).waitFor();
    for (const [{ id, greeting }, state] of [
      [empty, 'Every share is taken.'],
      [expired, 'This packet has expired.'],
    ]) {
      await page.goto(`${stage.url}/demo/#${id}`);
      await sees(page, greeting);
      await sees(page, t(state));
      expect(await button(page, t('Open')).count()).toBe(0);
    }
  });

  it('shows a pending claim as opening, also after a reload', async () => {
    const { id } = await sendPacket();
    const page = await visit(`/demo/#${id}`);
    await button(page, t('Open')).waitFor();
    await stage.whileLocked('packets', id, async () => {
      const isPending = page.waitForResponse((response) => response.status() === 202);
      await button(page, t('Open')).click();
      await isPending;
      await sees(page, t('Opening…'));
      await page.reload();
      await sees(page, t('Opening…'));
    });
    await sees(page, '¥1.00');
  });

  it('says in view that a frozen server is not answering, until it answers', async () => {
    const page = await visit();
    await visitorOf(page);
    await page.getByRole('link').scrollIntoViewIfNeeded();
    stage.freeze();
    await expectInView(page.getByText(OUTAGE)).finally(() => stage.thaw());
    await seesNo(page, OUTAGE);
  });

  it('takes back a notice that is no longer true', async () => {
    const sale = await stage.createSale({ releases: [{ quantity: 1 }], endsAt: inSeconds(600) });
    await stage.paidOrder(sale);
    const page = await visit();
    const offer = offerOf(page, sale);
    const notice = offer.getByRole('alert');
    await button(offer, t('Buy now')).click();
    await expectInView(notice);
    await stage.post(`sales/${sale.id}/releases`, { quantity: 150 });
    await sees(offer, t('{units} left', { units: 150 }));
    await notice.waitFor({ state: 'detached' });

    await loseAnswer(page, '**/pay');
    await button(offer, t('Buy now')).click();
    await button(offer, t('Pay')).click();
    await sees(offer, t('Paid. It is yours.'));
    await eventually(async () => (await page.getByRole('alert').count()) === 0);
  });
});
