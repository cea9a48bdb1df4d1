import { AxeBuilder } from '@axe-core/playwright';
import { buildSync } from 'esbuild';
import { EN } from '../../web/elements/texts/en';
import { ZH } from '../../web/elements/texts/zh';
import { WechatPayStandIn } from '../servers';
import { eventually, inSeconds, unique } from '../support';
import { createPacket, createRain, DELIVERY, gallery, MARKUP } from './gallery';
import { Host } from './host';
import { button, loseAnswer, sees, seesNo } from './pages';
import { useStage } from './stage';

const [host, wechat] = [new Host(), new WechatPayStandIn()];
beforeAll(() => Promise.all([host.start(stage), wechat.start()]));
afterAll(() => Promise.all([host.stop(), wechat.stop()]));
const stage = useStage(() => ({
  ...wechat.env,
  PUBLIC_URL: host.url,
  CORS_ORIGINS: host.url,
  CHALLENGE_DIFFICULTY: '20',
}));

const tag = (kind, { id }, more = '') =>
  `<qiang-${kind} ${kind}-id="${id}" token-url="/token" ${more}></qiang-${kind}>`;
const ordersOf = (sale) => stage.admin.list(`/v1/admin/orders?saleId=${sale.id}`);
const payFromWallet = (place) => place.getByRole('button', { name: EN.payFromWallet });
const refusalIn = (place, code) => place.getByRole('alert').getByText(EN[code]).waitFor();

/** Runs in the page. An announcement and a caught packet go by themselves, maybe before a busy test has looked. */
function noteGlimpses() {
  const { Element, MutationObserver } = globalThis;
  const { attachShadow } = Element.prototype;
  globalThis.glimpses = new Set();
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    new MutationObserver(() => {
      for (const each of root.querySelectorAll('[role=status], .won'))
        globalThis.glimpses.add(`${each.role ?? 'won'}: ${each.textContent}`);
    }).observe(root, { childList: true, characterData: true, subtree: true });
    return root;
  };
}

const glimpsed = (page, text) =>
  eventually(async () => expect(await page.evaluate('[...glimpses]')).toContainEqual(text), {
    timeoutMs: 30_000,
  });
const announced = (page, sentence) => glimpsed(page, `status: ${sentence}`);

/** A page for a new user with ¥100, which notes the elements' events in `heard`. */
async function shopper(content, options = {}) {
  const userId = unique('li');
  await stage.post(`wallets/${userId}/deposits`, { amount: 10_000 });
  const listen = `window.heard = [];
    for (const name of ['sign-in', 'token-expired', 'order', 'ticket', 'claim', 'win', 'problem'])
      addEventListener('qiang-' + name, ({ detail }) => heard.push([name, detail?.status ?? detail?.code].join(' ').trim()));`;
  const prepare = async (page) => {
    for (const script of [listen, noteGlimpses]) await page.addInitScript(script);
    await options.prepare?.(page);
  };
  return Object.assign(await host.show(content, { userId, ...options, prepare }), { userId });
}

/** Every finding, in each language. */
async function audit(page) {
  const findings = [];
  for (const language of ['zh-CN', 'en']) {
    await page.evaluate(`document.documentElement.lang = '${language}'`);
    await page.locator(`.frame:not([lang=${language}])`).first().waitFor({ state: 'detached' });
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    findings.push(
      ...violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${language} ${id}: ${node.html} ${node.failureSummary}`),
      ),
    );
    if ((await page.evaluate('document.documentElement.scrollWidth')) > 320)
      findings.push(`${language} is too wide`);
  }
  return findings;
}

test('axe finds nothing in any state, in both languages, at 320 px and under a strict policy, and markup stays text', async () => {
  const states = await gallery(stage, host, 'mei');
  const sections = states.map(([name, , markup]) => `<div data-state="${name}">${markup}</div>`);
  const page = await host.show(sections.join(''), { userId: 'mei', reducedMotion: 'reduce' });
  const at = (name) => page.locator(`[data-state="${name}"]`);
  for (const [name, text] of states) await at(name).getByText(EN[text]).first().waitFor();
  for (const name of ['signed out', 'paid', 'sealed']) await at(name).getByText(MARKUP).waitFor();
  expect(await page.locator('img[src=x]').count()).toBe(0);
  expect(await audit(page)).toEqual([]);

  // These states follow a shopper's action.
  const press = (name, label) => button(at(name), label).press('Enter');
  await press('needs delivery', EN.saveDelivery);
  await press('needs approval', EN.cancel);
  await press('nothing to pay', EN.changeDelivery);
  await press('to pay', 'Pay with WeChat Pay');
  await page.evaluate("addEventListener('qiang-redirect', (event) => event.preventDefault())");
  await press('to go to a provider', 'Pay with a pretend provider');
  await press('door', EN.joinLine);
  await press('early', EN.buyEarly);
  await press('signed out', EN.signIn);
  await press('sealed', EN.open);
  await press('raining', EN.catch);
  await at('passphrase').getByLabel(EN.passphrase).fill('noodles');
  await page.keyboard.press('Enter');
  await refusalIn(at('passphrase'), 'wrong_passphrase');
  await Promise.all([
    sees(at('sealed'), EN.inWallet),
    at('to pay').getByRole('img', { name: EN.qrCode }).waitFor(),
  ]);
  await Promise.all([
    sees(at('to go to a provider'), EN.checking),
    sees(at('door'), EN.inRoom),
    refusalIn(at('early'), 'not_started'),
  ]);
  await page.context().setOffline(true);
  await press('open', EN.buy);
  await Promise.all([sees(at('open'), EN.retrying), sees(at('open'), EN.offline)]);
  expect(await audit(page)).toEqual([]);

  await page.evaluate("document.documentElement.lang = 'zh-CN'");
  await sees(at('paid'), ZH.paid);
  await at('paid')
    .locator('h2')
    .evaluate((title) => title.after(title.ownerDocument.createElement('button')));
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().withRules('button-name').analyze();
  expect(violations).toHaveLength(1);
}, 300_000);

test('a keyboard alone gets through a challenge, an address, an approval and a QR code, by the server’s clock', async () => {
  const sale = await stage.createSale({
    startsAt: inSeconds(600),
    challenge: true,
    delivery: { ...DELIVERY, needsApproval: true },
  });
  const page = await shopper(tag('sale', sale, `pay-with="wechatpay" address='{"country": "SG"}'`), {
    prepare: (each) =>
      each.addInitScript('const trueNow = Date.now; Date.now = () => trueNow() + 86_400_000'),
  });
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  await page.getByRole('timer').getByText('09').first().waitFor();
  await button(page, EN.notYet).waitFor();
  await keys('Tab');
  await stage.admin.patch(`/v1/admin/sales/${sale.id}`, { startsAt: inSeconds(0) });
  await page.locator('qiang-sale').evaluate((element) => element.refresh());
  await announced(page, EN.nowOpen);
  await keys('Enter');

  await announced(page, EN.reserved);
  await keys('Tab', 'Tab', 'Enter');
  await sees(page, EN.fieldNeeded);
  for (const text of ['Li', '6000 0000', '', '1 Orchard Road', '', 'Singapore']) {
    await page.keyboard.type(text);
    await keys('Tab');
  }
  await keys('Enter');
  await sees(page, EN.awaitingApproval);
  const [{ id, delivery }] = await ordersOf(sale);
  expect(delivery.address).toMatchObject({ name: 'Li', city: 'Singapore', country: 'SG' });
  await stage.admin.patch(`/v1/admin/orders/${id}`, { approved: true, adjustment: 100 });
  await announced(page, EN.toPay.replace('{amount}', '¥18.00'));
  await button(page, 'Pay with WeChat Pay').waitFor();
  expect(await payFromWallet(page).count()).toBe(0);
  await keys('Tab', 'Tab', 'Enter');
  await sees(page, 'Scan with WeChat Pay to pay ¥18.00');

  await page.reload();
  await page.getByRole('img', { name: EN.qrCode }).waitFor();
  wechat.pay((await stage.read(`orders/${id}/checkouts`)).items[0]);
  await sees(page, EN.paid);
  await eventually(async () =>
    expect(await page.evaluate('heard')).toEqual(['order awaiting_payment', 'order paid']),
  );
});

test('a second tab follows the first, and a purchase that it sends late makes no second order, and both follow a change of user', async () => {
  const sale = await stage.createSale({ perUserLimit: 3 });
  const page = await shopper(tag('sale', sale) + '<qiang-wallet token-url="/token"></qiang-wallet>');
  const second = await page.context().newPage();
  const late = new Promise((resolve) => second.route('**/purchases', resolve, { times: 1 }));
  await second.goto(page.url());
  await button(second, EN.buy).click();
  const route = await late;

  await button(page, EN.buy).click();
  await payFromWallet(page).click();
  await Promise.all([sees(page, EN.paid), sees(second, EN.paid), sees(second, '¥95.00')]);
  expect((await route.fetch()).status()).toBe(200);
  expect(await ordersOf(sale)).toHaveLength(1);

  await button(page, EN.more).click();
  await button(page, EN.buyAgain).click();
  await payFromWallet(page).click();
  await sees(page, EN.paid);
  expect(await ordersOf(sale)).toMatchObject([{ quantity: 2 }, { quantity: 1 }]);
  expect(await button(page, EN.buyAgain).count()).toBe(0);

  // Someone else signs in, and the first tab's page says so.
  await host.signIn(page, unique('mei'));
  await page.locator('qiang-wallet').evaluate((element) => element.refresh());
  await Promise.all([
    button(page, EN.buy).waitFor(),
    button(second, EN.buy).waitFor(),
    sees(second, '¥0.00'),
  ]);
  // They sign out elsewhere, and the page comes back into view.
  await page.context().clearCookies();
  await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
  await button(page.locator('qiang-sale'), EN.signIn).waitFor();
});

test('a reload sends a purchase that never arrived, and a double tap has one effect', async () => {
  const sale = await stage.createSale();
  const page = await shopper(tag('sale', sale, 'pay-with="wallet"'));
  const sent = new Promise((resolve) => page.route('**/purchases', resolve, { times: 1 }));
  await button(page, EN.buy).click();
  await sent;
  await page.reload();
  await button(page, EN.cancel).click();
  await button(page, EN.cancel).click();
  await sees(page, EN.wasCancelled);

  // A finger that lands on each button in the moment that it appears.
  await page.locator('qiang-sale').evaluate(({ shadowRoot, ownerDocument: { defaultView: view } }) => {
    const tap = () =>
      shadowRoot
        .querySelector('.primary:has(small)')
        ?.dispatchEvent(new view.MouseEvent('click', { detail: 2 }));
    const observer = new view.MutationObserver(
      () => (view.hasTapped = tap() !== undefined) && observer.disconnect(),
    );
    observer.observe(shadowRoot, { childList: true, subtree: true });
  });
  await button(page, EN.buy).click();
  await payFromWallet(page).click({ trial: true });
  expect(await page.evaluate('hasTapped')).toBe(true);
  expect(await ordersOf(sale)).toMatchObject([{ status: 'awaiting_payment' }, { status: 'cancelled' }]);
});

test('it asks the host to sign the user in, and fetches the token again when it expires or is refused', async () => {
  const sale = await stage.createSale();
  const page = await shopper(tag('sale', sale) + '<qiang-orders token-url="/token"></qiang-orders>', {
    userId: undefined,
  });
  const offer = page.locator('qiang-sale');
  await button(offer, EN.signIn).click();
  await sees(offer, sale.title);
  expect(await page.evaluate('heard')).toEqual(['sign-in']);

  host.tokensGiven = 0;
  await host.signIn(page, page.userId);
  await offer.evaluate((element) => element.refresh());
  await Promise.all([button(offer, EN.buy).waitFor(), sees(page, EN.noOrders)]);
  expect(host.tokensGiven).toBe(1);

  const forged = `${host.tokenOf(page.userId).slice(0, -4)}AAAA`;
  await page.route('**/token', (route) => route.fulfill({ json: { token: forged } }), { times: 1 });
  await offer.evaluate((element) => element.refresh());
  await button(offer, EN.buy).click();
  await payFromWallet(offer).waitFor();
  expect([host.tokensGiven, await page.evaluate('heard')]).toEqual([
    2,
    expect.arrayContaining(['token-expired']),
  ]);

  const expiring = host.tokenOf(page.userId, { ttlSeconds: 7 });
  await page.route('**/token', (route) => route.fulfill({ body: expiring }), { times: 1 });
  // The page has the new token only once that answer has arrived.
  const renewed = page.waitForEvent(
    'requestfinished',
    (request) => request.url().endsWith('/token') && host.tokensGiven === 3,
  );
  await offer.evaluate((element) => element.refresh());
  await renewed;

  // The shop's own server fails, and the token is still good.
  await page.route('**/token', (route) => route.abort());
  await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
  await payFromWallet(offer).click();
  await sees(offer, EN.paid);
});

test('a refusal says what to do, and goes when it is no longer true', async () => {
  const [gone, dearer] = [await stage.createSale({ releases: [{ quantity: 1 }] }), await stage.createSale()];
  const page = await shopper(tag('sale', gone) + tag('sale', dearer));
  const [first, second] = [page.locator('qiang-sale').first(), page.locator('qiang-sale').last()];
  const overtake = (work) =>
    page.route('**/purchases', (route) => work().then(() => route.continue()), { times: 1 });
  await overtake(() => stage.paidOrder(gone));
  await Promise.all([first, second].map((each) => button(each, EN.buy).waitFor()));
  const lists = [];
  page.on('request', (request) => request.url().includes('/purchases?') && lists.push(request.url()));
  await button(first, EN.buy).click();
  await refusalIn(first, 'sold_out');
  await button(first, EN.soldOut).waitFor();
  expect(lists).toEqual([]);
  await stage.post(`sales/${gone.id}/releases`, { quantity: 150 });
  await Promise.all([sees(first, '150 left'), seesNo(first, EN.sold_out)]);

  await overtake(() => stage.admin.patch(`/v1/admin/sales/${dearer.id}`, { price: 700 }));
  await button(second, EN.buy).click();
  await Promise.all([refusalIn(second, 'price_changed'), sees(second, '¥7.00')]);
  await button(second, EN.buy).click();
  const raise = async () =>
    stage.admin.patch(`/v1/admin/orders/${(await ordersOf(dearer))[0].id}`, { adjustment: 100 });
  await page.route('**/pay', (route) => raise().then(() => route.continue()), { times: 1 });
  await payFromWallet(second).click();
  await Promise.all([refusalIn(second, 'price_changed'), sees(second, '¥8.00')]);
  await loseAnswer(page, '**/pay');
  await payFromWallet(second).click();
  await sees(second, EN.paid);
  expect(await page.getByRole('alert').count()).toBe(0);
  expect(await page.evaluate('heard')).toEqual(
    expect.arrayContaining(['problem sold_out', 'problem price_changed']),
  );
});

test('a waiting list leads to an offer', async () => {
  const sale = await stage.createSale({ releases: [{ quantity: 1 }], waitingList: true });
  const taken = await stage.order(sale, 'quick');
  const page = await shopper(tag('sale', sale));
  await button(page, EN.joinList).click();
  await sees(page, 'You are number 1');
  await stage.user('quick').post(`/v1/orders/${taken}/cancel`);
  await payFromWallet(page).waitFor();
  expect(await page.evaluate('heard')).toEqual(expect.arrayContaining(['ticket waiting']));
});

test('a shopper whose turn has passed joins the line again', async () => {
  const sale = await stage.createSale({ waitingRoom: { rate: 10, passSeconds: 1 } });
  const page = await shopper(tag('sale', sale));
  await button(page, EN.joinLine).click();
  await sees(page, EN.lapsed);
  expect(await audit(page)).toEqual([]);
  const joined = page.waitForResponse((response) => response.url().endsWith('/places'));
  await button(page, EN.joinAgain).click();
  expect((await joined).status()).toBe(201);
});

test('a packet that is pending opens also after a reload', async () => {
  const packet = await createPacket(stage, { count: 1 });
  const page = await shopper(tag('packet', packet));
  await button(page, EN.open).waitFor();
  await stage.whileLocked('packets', packet.id, async () => {
    const isPending = page.waitForResponse((response) => response.status() === 202);
    await button(page, EN.open).click();
    await isPending;
    await page.reload();
    await sees(page, EN.opening);
  });
  await announced(page, EN.youGot.replace('{amount}', '¥88.88'));
  expect(await page.evaluate('heard')).toEqual(['claim settled']);
});

test('a rain counts its taps through a reload, and follows a pause, an end and an added round without moving the page', async () => {
  const [rain, sale] = [await createRain(stage, [0, 600], { tapsPerRound: 3 }), await stage.createSale()];
  const page = await shopper(tag('rain', rain) + tag('sale', sale), { reducedMotion: 'reduce' });
  const placeOfBuy = () =>
    button(page, EN.buy).evaluate(
      (each) => each.getBoundingClientRect().top + each.ownerDocument.defaultView.scrollY,
    );
  const operate = async (path, body?) => {
    await stage.post(`rains/${rain.id}/${path}`, body);
    await page.locator('qiang-rain').evaluate((element) => element.refresh());
  };
  await button(page, EN.catch).waitFor();
  const before = await placeOfBuy();
  // A packet may fade while a busy machine aims at it.
  await eventually(async () => {
    await page.locator('.shower .drop').last().click({ force: true });
    return (await page.getByText('Taps left: 3').count()) === 0;
  });
  await glimpsed(page, expect.stringMatching(/^won: ./));
  await page.reload();
  await sees(page, 'Taps left: 2');
  await operate('pause');
  await sees(page, EN.rainPaused);
  await operate('resume');
  await button(page, EN.catch).click();
  await button(page, EN.catch).click();
  await sees(page, EN.tapsUsed);
  const { body: wins } = await stage.user(page.userId).get(`/v1/rains/${rain.id}/wins`);
  expect(wins.items.map(({ tap }) => tap).sort()).toEqual([1, 2, 3]);

  await operate('rounds/1/end');
  await sees(page, EN.rainOver);
  expect(await placeOfBuy()).toBe(before);
  await operate('rounds', { startsAt: inSeconds(1), endsAt: inSeconds(600), amount: 10, count: 1 });
  await Promise.all([sees(page, 'Round 2 of 2'), sees(page, 'Taps left: 3')]);
});

test('a rain solves one challenge for a round, and shows the winner their coupons', async () => {
  const prizes = [{ code: 'tea', title: 'Tea', count: 2 }];
  const rounds = [{ startsAt: inSeconds(-1), endsAt: inSeconds(600), amount: 0, count: 0, prizes }];
  const rain = await createRain(stage, [0, 600], { rounds, tapsPerRound: 2, challenge: true });
  await stage.admin.put(`/v1/admin/rains/${rain.id}/rounds/1/prizes/1/coupons`, 'TEA-7KQ2\n<b>M4XD</b>');
  const page = await shopper(tag('rain', rain), { reducedMotion: 'reduce' });
  const solutions = [];
  page.on(
    'request',
    (each) =>
      each.method() === 'POST' &&
      each.url().endsWith('/taps') &&
      solutions.push(each.postDataJSON().solution),
  );
  await button(page, EN.catch).click();
  await button(page, EN.catch).click();
  await Promise.all([sees(page, 'TEA-7KQ2'), sees(page, '<b>M4XD</b>')]);
  expect([...new Set(solutions)]).toEqual([expect.any(String)]);
});

test('a page restyles and rewords it', async () => {
  host.files.set('/own.css', [
    'text/css',
    'qiang-sale { --qiang-accent: navy } qiang-sale::part(title) { color: green }',
  ]);
  const own = `lang="de" texts='{"buy": "Kaufen", "limit": "Höchstens {count}"}'`;
  const page = await shopper(
    `<link rel="stylesheet" href="/own.css">${tag('sale', await stage.createSale(), own)}`,
  );
  const styleOf = (target, name) =>
    target.evaluate((each, key) => each.ownerDocument.defaultView.getComputedStyle(each)[key], name);
  expect(await styleOf(button(page, 'Kaufen'), 'backgroundColor')).toBe('rgb(0, 0, 128)');
  expect(await styleOf(page.getByRole('heading', { level: 2 }), 'color')).toBe('rgb(0, 128, 0)');
  await Promise.all([sees(page, 'Höchstens 1'), sees(page, '5,00 ¥')]);
});

test('a page on an origin that is not allowed is told of CORS_ORIGINS, and one that has lost Qiang is not', async () => {
  const [content, said] = [tag('sale', await stage.createSale()), []];
  const listen = (page) =>
    page.on('console', (message) => message.text().startsWith('Qiang:') && said.push(message.text()));
  const cutOff = await host.show(content, {
    prepare: (page) =>
      listen(page).route(/\/v1\/|elements\.js/, (route) =>
        route.request().resourceType() === 'script' ? route.continue() : route.abort(),
      ),
  });
  await sees(cutOff, EN.offline);
  const origin = host.url.replace('127.0.0.1', 'localhost');
  await host.show(content, { origin, prepare: listen });
  await eventually(() => expect(said).toEqual([expect.stringContaining(`Add ${origin} to CORS_ORIGINS`)]));
});

test('a missing id is named in the console, as is a wrong base-url, also where that site answers every path', async () => {
  host.files.set('/v1/info', ['text/html', 'The home page']);
  const said = [];
  const prepare = (page) => page.on('console', (message) => said.push(message.text()));
  await refusalIn(
    await host.show(`<qiang-wallet base-url="${host.url}"></qiang-wallet><qiang-sale></qiang-sale>`, {
      prepare,
    }),
    'not_found',
  );
  await eventually(() => expect(said).toContainEqual(expect.stringContaining('Set base-url')));
  await eventually(() =>
    expect(said).toContain('Qiang: <qiang-sale> shows nothing until it has the attribute sale-id.'),
  );
});

const APPS = {
  React: `import { createElement as h, StrictMode, useState } from 'react';
    import { createRoot } from 'react-dom/client';
    function App() {
      const [[status, saleId], setState] = useState(['none', ids[0]]);
      const onOrder = ({ detail }) => setState([detail.status, ids[1]]);
      return [h('p', { key: 1 }, status), h('qiang-sale', { key: 2, baseUrl, saleId, token: async () => token, 'onqiang-order': onOrder })];
    }
    createRoot(document.querySelector('#app')).render(h(StrictMode, null, h(App)));`,
  Vue: `import { createApp, h, ref } from '@vue/runtime-dom';
    const [status, saleId] = [ref('none'), ref(ids[0])];
    const onQiangOrder = ({ detail }) => ([status.value, saleId.value] = [detail.status, ids[1]]);
    const render = () => [h('p', status.value), h('qiang-sale', { 'base-url': baseUrl, 'sale-id': saleId.value, token, onQiangOrder })];
    createApp({ render }).mount('#app');`,
};

test.each(Object.keys(APPS))('the package’s export works inside %s', async (name) => {
  const sales = [await stage.createSale(), await stage.createSale()];
  const values = { baseUrl: stage.url, token: host.tokenOf(unique('li')), ids: sales.map(({ id }) => id) };
  const contents = `import 'qiang/elements'; const { baseUrl, token, ids } = ${JSON.stringify(values)}; ${APPS[name]}`;
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: '.' },
    bundle: true,
    format: 'esm',
    minify: true,
    write: false,
  });
  host.files.set(`/${name}.js`, ['text/javascript', outputFiles[0].text]);
  const page = await host.show('<div id="app"></div>', { script: `/${name}.js` });
  await button(page, EN.buy).click();
  await Promise.all([
    sees(page, 'awaiting_payment'),
    sees(page, sales[1].title),
    button(page, EN.buy).waitFor(),
  ]);
  expect(await page.content()).not.toContain(values.token);
});
