import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { StripeStandIn } from '../servers';
import { useTill } from '../providers/till';
import { eventually } from '../support';
import { decided } from '../support/tries';

const run = (script, ...args) => promisify(execFile)(process.execPath, [script, ...args]);
const blocksOf = (page, language) =>
  [...readFileSync(`docs/${page}`, 'utf8').matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, 'g'))].map(
    ([, text]) => text,
  );

/** Fills in the names that are known, and learns the others from what was answered. */
function expectation(shown, actual, names) {
  const name = typeof shown === 'string' && /^\{\{(\w+)\}\}$/.exec(shown)?.[1];
  if (name) return (names[name] ??= actual) ?? expect.anything();
  if (Array.isArray(shown)) return shown.map((item, index) => expectation(item, actual?.[index], names));
  if (shown === null || typeof shown !== 'object') return shown;
  return Object.fromEntries(
    Object.entries(shown).map(([key, value]) => [key, expectation(value, actual?.[key], names)]),
  );
}

/** A busy machine may leave a request open. Its repeat is then told with 200 of what the page shows with 201. */
async function answerTo(send, shownStatus) {
  const first = await send();
  if (![202, 503].includes(first.status)) return first;
  const last = await decided(send);
  return last.status === 200 && shownStatus === 201 ? { ...last, status: 201 } : last;
}

/** A GET is repeated until it shows what the page says. `meanwhile` runs before each call. */
async function follow(qiang, page, names, meanwhile = async () => {}) {
  const calls = blocksOf(page, 'http');
  expect(calls.length).toBeGreaterThan(5);
  for (const call of calls) {
    const [request, status, shown] = call.split(/\n\n(\d{3})\n/);
    const [head, body] = request.replace(/\{\{(\w+)\}\}/g, (_, name) => names[name]).split('\n\n');
    const [line, ...headerLines] = head.split('\n');
    const [method, path] = line.split(' ');
    const headers = Object.fromEntries(headerLines.map((header) => header.split(': ')));
    await meanwhile();
    const make = async () => {
      const send = () => qiang.anonymous.send(method, path, body, { key: null, headers });
      const answer = await answerTo(send, Number(status));
      const learnt = { ...names };
      expect({ line, status: answer.status, body: answer.body }).toMatchObject({
        status: Number(status),
        body: expectation(JSON.parse(shown), answer.body, learnt),
      });
      Object.assign(names, learnt);
    };
    await (method === 'GET' ? eventually(make) : make());
  }
  await qiang.expectCleanAudit();
}

const stripe = new StripeStandIn();
const till = useTill([stripe], { env: { TOP_UPS: 'on', PAYOUTS: 'on' } });
const { qiang } = till;
const document = JSON.parse(readFileSync('openapi.json', 'utf8'));

// The shop comes first, because its guide reads the feed from the beginning.
test('the shop guide', () => {
  const names = { admin: qiang.admin.token, li: qiang.user('li').token };
  const payOnThePage = () => names.paymentPage && stripe.pay({ url: names.paymentPage }) && till.deliverAll();
  return follow(qiang, 'guides/shop.md', names, payOnThePage);
});

test('the guide to reporting payments', async () => {
  const order = await till.placeOrder(await qiang.createSale({ price: 1990 }), qiang.user('li'));
  await follow(qiang, 'guides/reporting-payments.md', { admin: qiang.admin.token, orderId: order.id });
});

test('the guide to a drop', () =>
  follow(qiang, 'guides/promotions.md', { admin: qiang.admin.token, li: qiang.user('li').token }));

test('the guide to delivery', () =>
  follow(qiang, 'guides/delivery.md', { admin: qiang.admin.token, li: qiang.user().token }));

test('the guide to a waiting room', () =>
  follow(qiang, 'guides/waiting-room.md', {
    admin: qiang.admin.token,
    li: qiang.user().token,
    mei: qiang.user().token,
  }));

test('the guide to raffles', () =>
  follow(qiang, 'guides/raffles.md', {
    admin: qiang.admin.token,
    li: qiang.user('li').token,
    mei: qiang.user('mei').token,
  }));

test('the guide to a rain', () =>
  follow(qiang, 'guides/rain.md', { admin: qiang.admin.token, li: qiang.user().token }));

test('the guide to the morning after', () =>
  follow(qiang, 'guides/morning-after.md', {
    admin: qiang.admin.token,
    li: qiang.user('li').token,
    mei: qiang.user('mei').token,
  }));

test('the guide to top-ups and payouts', async () => {
  await qiang.deposit('yan', 3000);
  const names = { admin: qiang.admin.token, yan: qiang.user('yan').token };
  const payOnThePage = () => names.paymentPage && stripe.pay({ url: names.paymentPage }) && till.deliverAll();
  await follow(qiang, 'guides/top-ups-and-payouts.md', names, payOnThePage);
});

test('the chat guide', () => {
  const [mei, li] = ['mei', 'li'].map((id) => qiang.user(id, { groups: ['family'] }).token);
  return follow(qiang, 'guides/chat.md', {
    admin: qiang.admin.token,
    mei,
    li,
    wang: qiang.user('wang').token,
  });
});

test("the client's examples compile against the package, and buy", async () => {
  // Inside the package, which can then import itself by name.
  mkdirSync('.data', { recursive: true, mode: 0o700 });
  const directory = mkdtempSync(resolve('.data/client-'));
  try {
    const files = blocksOf('reference/client.md', 'ts').map((text, index) => {
      writeFileSync(join(directory, `${index}.ts`), text);
      return join(directory, `${index}.ts`);
    });
    const flags = '--strict --skipLibCheck --module node16 --target es2022 --types node'.split(' ');
    await run('node_modules/.bin/tsc', ...files, ...flags);
    const { buy } = jest.requireActual(join(directory, '0.js'));
    const sale = await qiang.createSale({ quantity: 1 });
    expect(await buy(qiang.url, qiang.user().token, sale.id)).toBe('awaiting_payment');
    expect(await buy(qiang.url, qiang.user().token, sale.id)).toBe('sold_out');
  } finally {
    rmSync(directory, { recursive: true });
  }
});

test('every route in openapi.json takes its own example, and answers as documented', async () => {
  const surprises = [];
  for (const [template, operations] of Object.entries(document.paths)) {
    for (const [method, { security, requestBody, responses }] of Object.entries(operations)) {
      const caller = security[0]?.operator ? qiang.admin : security[0]?.user ? qiang.user() : qiang.anonymous;
      const path = template.replace('{kind}', 'orders').replace(/\{\w+\}/g, 'unknown0');
      const example = Object.values(requestBody?.content ?? {})[0]?.example;
      const { status, body } = await caller.send(method.toUpperCase(), path, example);
      const codes = responses[status]?.content?.['application/problem+json']?.examples;
      const documented = status < 300 ? responses[status] : codes?.[body.code];
      if (!documented || [400, 401, 500].includes(status)) surprises.push({ method, path, status, body });
    }
  }
  expect(surprises).toEqual([]);
});

test('/docs and /openapi.json are served', async () => {
  expect((await qiang.anonymous.get('/docs')).text).toContain('<title>Qiang API</title>');
  expect((await qiang.anonymous.get('/openapi.json')).body).toEqual(document);
  expect((await qiang.anonymous.get('/docs-yaml')).status).toBe(404);
});
