import { buildSync } from 'esbuild';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { EN } from '../../web/elements/texts/en';
import { freePort, ManagedProcess } from '../servers';
import { eventually, inSeconds, unique } from '../support';
import { ADDRESS } from './gallery';
import { button, sees } from './pages';
import { useStage } from './stage';

const EXAMPLE = 'examples/shop';
const TEAPOT = JSON.parse(readFileSync(`${EXAMPLE}/teapot.json`, 'utf8'));

const shop = new ManagedProcess();
beforeAll(async () => (shop.url = `http://127.0.0.1:${await freePort()}`));
const stage = useStage(() => ({ CORS_ORIGINS: shop.url }));
beforeAll(() => {
  const outfile = stage.directory.join('shop.js');
  const alias = { 'qiang/client': resolve('dist/src/client') };
  buildSync({ entryPoints: [`${EXAMPLE}/src/main.ts`], outfile, bundle: true, platform: 'node', alias });
  const env = { ...stage.settings, QIANG_URL: stage.url, PORT: new URL(shop.url).port };
  return shop.launch({ program: process.execPath, args: [outfile], env, ready: /is at / });
});
afterAll(() => shop.kill());

const isChange = (route) => !['GET', 'HEAD', 'OPTIONS'].includes(route.request().method());

/** The next change that the page asks for takes effect. Resolves with its route, which is still unanswered. */
const holdNextChange = (page) =>
  new Promise((resolve) => {
    let isHeld = false;
    void page.route('**/v1/**', (route) => {
      if (isHeld || !isChange(route)) return route.fallback();
      isHeld = true;
      return route.fetch().then(() => resolve(route));
    });
  });

/** Each mishap has its way to `press` a button, and to `wait` while `work` is done elsewhere. */
const MISHAPS = {
  'nothing goes wrong': {
    press: (page, name) => button(page, name).click(),
    wait: (_page, work) => work(),
  },
  // First the request is lost, and then the answer to its repeat.
  'the network is cut at each step': {
    async press(page, name) {
      await button(page, name).click({ trial: true });
      await page.context().setOffline(true);
      await button(page, name).click();
      await sees(page, EN.retrying);
      const held = holdNextChange(page);
      await page.context().setOffline(false);
      await (await held).abort();
    },
    async wait(page, work) {
      await page.context().setOffline(true);
      await sees(page, EN.offline);
      await work();
      await page.context().setOffline(false);
    },
  },
  // Once before the button is pressed, and once before its answer comes.
  'the page is reloaded at each step': {
    async press(page, name) {
      await button(page, name).waitFor();
      await page.reload();
      const held = holdNextChange(page);
      await button(page, name).click();
      await held;
      await page.reload();
      // The browser never got the provider's address, so the shopper asks for it again.
      if (name.startsWith('Pay with')) await button(page, name).click();
    },
    async wait(page, work) {
      await page.reload();
      await sees(page, EN.inRoom);
      await work();
    },
  },
};

test('the example shop has at most 15 lines that touch Qiang', () => {
  const lines = readdirSync(`${EXAMPLE}/src`)
    .map((name) => readFileSync(`${EXAMPLE}/src/${name}`, 'utf8'))
    .filter((text) => /qiang/i.test(text))
    .flatMap((text) => text.split('\n').filter((line) => !/^\s*(\/\/.*)?$/.test(line)));
  expect(lines.length).toBeGreaterThan(5);
  expect(lines.length).toBeLessThanOrEqual(15);
});

test.each(Object.keys(MISHAPS))(
  'it sells through a waiting room, takes an address and one payment, and ships, when %s',
  async (mishap) => {
    const { press, wait } = MISHAPS[mishap];
    // With a limit of 1, Qiang would refuse a second order whatever the page did.
    const terms = { sku: unique('teapot'), perUserLimit: 3, startsAt: inSeconds(600) };
    const sale = await stage.post('sales', { ...TEAPOT, ...terms });
    await eventually(async () => (await (await fetch(shop.url)).text()).includes(sale.id));
    const page = await stage.newPage({ viewport: { width: 320, height: 568 } });
    await page.goto(shop.url);
    const offer = page.locator(`[sale-id="${sale.id}"]`);
    await button(offer, EN.signIn).click();
    await page.getByLabel('Name').fill('li');
    await page.keyboard.press('Enter');

    await press(page, EN.joinLine);
    await sees(offer, EN.inRoom);
    await wait(page, () => stage.admin.patch(`/v1/admin/sales/${sale.id}`, { startsAt: inSeconds(0) }));
    await press(page, EN.buy);
    const { country, ...typed } = ADDRESS;
    for (const [name, value] of Object.entries(typed)) await offer.locator(`[name=${name}]`).fill(value);
    await offer.getByLabel(EN.country).selectOption(country);
    await press(page, EN.saveDelivery);
    await press(page, 'Pay with a pretend provider');
    await sees(page, 'Blue teapot · CNY 31.90');
    await button(page, mishap.includes('cut') ? 'Pay, and lose the notification' : 'Pay').click();
    await sees(offer, EN.paid);
    await page.reload();
    await sees(offer, `${ADDRESS.name} · ${ADDRESS.phone}`);

    const orders = await stage.admin.list(`/v1/admin/orders?saleId=${sale.id}`);
    expect(orders).toMatchObject([{ status: 'paid', quantity: 1, total: 3_190 }]);
    const [{ id }] = orders;
    expect((await stage.read(`payments?saleId=${sale.id}`)).items).toMatchObject([{ outcome: 'applied' }]);
    expect((await stage.read(`orders/${id}/checkouts`)).items).toMatchObject([{ status: 'paid' }]);
    await eventually(async () => {
      const parcels = await (
        await fetch(`${shop.url}/staff/parcels`, { headers: { cookie: 'shopper=staff' } })
      ).json();
      expect(parcels.filter(({ sku }) => sku === sale.sku)).toMatchObject([
        { quantity: 1, address: ADDRESS },
      ]);
    });
    expect(await stage.read('audit')).toMatchObject({ ok: true, violations: [] });
    // The next journey's page then has one sale to buy from.
    await stage.post(`sales/${sale.id}/close`);
  },
);
