import { AxeBuilder } from '@axe-core/playwright';
import { EN } from '../../web/elements/texts/en';
import { ZH } from '../../web/elements/texts/zh';
import { eventually, inSeconds } from '../support';
import { createPacket, createRain } from './gallery';
import { button, LANGUAGES, loseAnswer, sees, seesNo } from './pages';
import { useStage } from './stage';

const stage = useStage();

const phone = (path = '/demo/', options = {}) => stage.phone(path, { reducedMotion: 'reduce', ...options });
const shown = (page, { id }) => page.locator(`[data-id="${id}"]`);
const visitorOf = (page) => page.locator('.visitor').getByText('guest').innerText();

async function start(page, label, kind) {
  const started = page.waitForResponse(`**/demo/api/${kind}`);
  await button(page, label).click();
  return (await started).json();
}

it('sends a packet to its first visitor, whom it keeps through an outage and until the token is refused', async () => {
  const OUTAGE = 'The server is not answering. What you see may be out of date.';
  const page = await phone();
  const visitor = await visitorOf(page);
  await button(page, EN.open).click();
  await sees(page.locator('qiang-wallet'), EN.entry_packet_claimed);
  await page.route('**/v1/**', (route) => route.abort());
  await page.reload();
  await sees(page, OUTAGE);
  await page.unrouteAll();
  await seesNo(page, OUTAGE);
  expect(await visitorOf(page)).toBe(visitor);

  await page.evaluate(
    `sessionStorage['qiang.demoVisitor'] = sessionStorage['qiang.demoVisitor'].replace(/.{4}"}/, 'AAAA"}')`,
  );
  await page.reload();
  await sees(page.locator('qiang-wallet'), '¥500.00');
  expect(await visitorOf(page)).not.toBe(visitor);
});

it('makes one rain however often it is asked after an outage, and a tap after its end lands on nothing else', async () => {
  const page = await phone();
  await loseAnswer(page, '**/demo/api/rains');
  await button(page, 'Make it rain').click();
  await page.getByRole('alert').waitFor();
  const rain = await start(page, 'Make it rain', 'rains');
  expect(await stage.admin.list('/v1/admin/rains')).toHaveLength(1);
  expect((await stage.read('wallets/grandma')).balance).toBe(0);

  const sky = shown(page, rain);
  await button(sky, EN.catch).scrollIntoViewIfNeeded();
  const { x, y } = await button(sky, EN.catch).boundingBox();
  await page.mouse.click(x + 20, y + 20);
  await sees(sky, 'Taps left: 59');
  await stage.post(`rains/${rain.id}/rounds/1/end`);
  await sees(sky, EN.rainOver);
  expect(await page.evaluate(`document.elementFromPoint(${x}, ${y + 20}).localName`)).toBe('qiang-rain');
});

it('shows what an operator makes, and a packet that a link names', async () => {
  const expired = await createPacket(stage);
  await stage.post(`packets/${expired.id}/expire`);
  const page = await phone(`/demo/#${expired.id}`);
  await sees(shown(page, expired), EN.packetExpired);
  const [rain, packet] = [await createRain(stage, [600, 615]), await createPacket(stage)];
  const sale = await stage.createSale({ releases: [{ quantity: 1 }], waitingList: true });
  await stage.paidOrder(sale);
  await sees(shown(page, rain), '¥888.00 to be won');
  await sees(shown(page, packet), packet.greeting);
  await button(shown(page, sale), EN.joinList).waitFor();
});

it('sells one pair of a drop in eight sizes, which is paid from the list of orders once the drop has closed', async () => {
  const page = await phone();
  const promotion = await start(page, 'Start a drop in eight sizes', 'promotions');
  for (const { id } of promotion.sales)
    await stage.admin.patch(`/v1/admin/sales/${id}`, { startsAt: '2020-01-01T00:00:00Z' });
  const drop = shown(page, promotion);
  await drop.getByRole('radio', { name: '42' }).check();
  await button(drop, EN.buy).click();
  await sees(drop, EN.reserved);
  await drop.getByRole('radio', { name: '43' }).check();
  await button(drop, EN.buy).click();
  await sees(drop, EN.limit_reached);

  await stage.post(`promotions/${promotion.id}/close`);
  await page.reload();
  const order = page.locator('qiang-orders').getByRole('listitem').filter({ hasText: 'Running shoe 42' });
  await order.getByRole('button', { name: EN.payFromWallet }).click();
  await Promise.all([sees(order, EN.status_paid), sees(page.locator('qiang-wallet'), '¥301.00')]);
});

it.each(LANGUAGES)(
  'keeps a raffle when a newer one comes, and checks its draw, in $locale',
  async ({ locale, t }) => {
    const texts = locale === 'en' ? EN : ZH;
    const page = await phone('/demo/', { locale });
    const sale = await start(page, t('Start a raffle'), 'raffles');
    const raffle = shown(page, sale);
    await button(raffle, texts.enterRaffle).click();
    await sees(raffle, texts.entered);
    await shown(page, await stage.createSale({ raffle: { closesAt: inSeconds(600) } })).waitFor();
    await stage.admin.patch(`/v1/admin/sales/${sale.id}`, { raffle: { closesAt: inSeconds(0) } });
    await sees(raffle, texts.reserved);
    await button(raffle, t('Check the draw')).click();
    await Promise.all([
      sees(raffle, t('The draw is right.')),
      sees(raffle, `✓ ${t('Your ticket is in the list.')}`),
    ]);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
    expect((await new AxeBuilder({ page }).setLegacyMode().analyze()).violations).toEqual([]);

    const proof = await stage.read(`sales/${sale.id}/raffle`);
    await page.route('**/raffle', (route) => route.fulfill({ json: { ...proof, seed: 'another' } }));
    await button(raffle, t('Check the draw')).click();
    await sees(raffle, `✗ ${t('The seed is the one that was promised.')}`);
    await sees(raffle, t('The draw is NOT right.'));
  },
);

// Last, because the crowd stays.
it('sends a crowd through a waiting room, which gives its addresses and pays', async () => {
  const page = await phone();
  const sale = await start(page, 'Open a waiting room', 'lines');
  await stage.admin.patch(`/v1/admin/sales/${sale.id}`, { startsAt: inSeconds(0) });
  await button(shown(page, sale), 'Send a crowd').click();
  const hasPaid = async () => (await stage.read(`orders?saleId=${sale.id}&status=paid`)).items.length > 0;
  // The crowd itself keeps the machine busy.
  await eventually(hasPaid, { timeoutMs: 60_000 });
});
