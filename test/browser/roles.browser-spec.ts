import { eventually, inSeconds, unique } from '../support';
import { ADDRESS, createPacket, createRain, DELIVERY } from './gallery';
import { act, button, card, closed, LANGUAGES, link, sees } from './pages';
import { useStage } from './stage';

const [M, S, F] = ['merchandiser', 'support', 'finance'];
const tokenOf = (role) => role.padEnd(32, 'x');

const stage = useStage(() => ({
  OPERATOR_TOKENS: [M, S, F].map((role) => `my-${role}:${tokenOf(role)}`).join(),
  OPERATOR_ROLES: [M, S, F].map((role) => `my-${role}:${role}`).join(),
}));

const SHARED = ['overview', 'sales', 'promotions'];
const RECORDS = ['packets', 'rains', 'orders', 'refunds', 'topups', 'payouts', 'users'];
const SECTIONS = {
  [M]: [...SHARED, 'spreadsheets'],
  [S]: [...SHARED, ...RECORDS],
  [F]: [...SHARED, ...RECORDS, 'money', 'providers', 'spreadsheets'],
};

const userId = unique('buyer');
/** Pages with every kind of card, and for each some buttons with the roles that get them. */
let pages;

beforeAll(async () => {
  const sale = await stage.createSale({ waitingList: true });
  const paid = await stage.paidOrder(sale, userId);
  const refund = await stage.post(`orders/${paid.id}/refunds`, { amount: 1 });
  await stage.post(`sales/${sale.id}/close`);
  const shipped = await stage.createSale({ delivery: DELIVERY });
  const unpaid = await stage.order(shipped, userId);
  await stage
    .user(userId)
    .put(`/v1/orders/${unpaid}/delivery`, { option: DELIVERY.options[0].code, address: ADDRESS });
  const raffle = await stage.createSale({ raffle: { closesAt: inSeconds(1800) } });
  await stage.user(userId).post(`/v1/sales/${raffle.id}/tickets`);
  const shoe = { sku: 'shoe', title: 'Shoe', price: 5, endsAt: inSeconds(3600), releases: [{ quantity: 1 }] };
  const promotion = await stage.post('promotions', {
    title: 'Drop',
    waitingRoom: { rate: 5 },
    sales: [shoe],
  });
  pages = {
    sales: { 'New sale': [M] },
    [`sales/${sale.id}`]: {},
    [`sales/${raffle.id}`]: { Pause: [M], 'Load stock': [M] },
    [`promotions/${promotion.id}`]: { Close: [M] },
    [`packets/${(await createPacket(stage)).id}`]: {},
    [`rains/${(await createRain(stage, [0, 3600])).id}`]: { 'Add a round': [F], Pause: [F] },
    [`orders/${paid.id}`]: { Refund: [S, F], Restock: [S] },
    [`orders/${unpaid}`]: { 'Cancel order': [S], Adjust: [F] },
    [`refunds/${refund.id}`]: { 'Paid back': [F] },
    users: { 'Block a user': [S] },
    [`users?userId=${userId}&saleId=${sale.id}`]: {
      Block: [S],
      Deposit: [F],
      'Set the payee': [F],
      Erase: [],
    },
  };
});

const nextFrame = (page) =>
  page.evaluate(() => new Promise((drawn) => globalThis.requestAnimationFrame(drawn)));

/** The console of a role, with every request of it that was answered 403. */
async function consoleOf(role, locale, hash = '') {
  const page = await stage.newPage({ locale });
  const forbidden = [];
  const unanswered = new Set();
  page.on('request', (request) => unanswered.add(request));
  for (const end of ['requestfinished', 'requestfailed'])
    page.on(end, (request) => unanswered.delete(request));
  page.on('response', (response) => response.status() === 403 && forbidden.push(response.url()));
  await page.goto(`${stage.url}/console/${hash}`);
  await page.locator('[name=token]').fill(tokenOf(role));
  await page.keyboard.press('Enter');
  await page.getByRole('navigation').waitFor();

  /** A card asks for its data just after the frame that draws it, and its answer may draw more cards. */
  async function open(address) {
    await page.locator('main').evaluate((main, hash) => {
      main.dataset.left = '';
      main.ownerDocument.location.hash = hash;
    }, `#/${address}`);
    await page.locator('main:not([data-left]) h1').waitFor();
    do for (let frames = 0; frames < 2; frames++) await nextFrame(page);
    while (unanswered.size > 0);
  }
  return { page, forbidden, open };
}

const sectionOf = (address) => /\w+/.exec(address)[0];
const linksIn = (place) =>
  place.locator('a[href^="#/"]').evaluateAll((links) => links.map(({ hash }) => hash));

it.each([
  [M, LANGUAGES[0]],
  [S, LANGUAGES[1]],
  [F, LANGUAGES[0]],
])(
  'shows %s only their own sections, links and buttons, and asks for nothing else',
  async (role, { locale, t }) => {
    const { page, forbidden, open } = await consoleOf(role, locale);
    const sections = (await linksIn(page.getByRole('navigation'))).map(sectionOf);
    expect(sections.toSorted()).toEqual(SECTIONS[role].toSorted());
    expect(await page.getByRole('navigation').getByRole('button').count()).toBe(0);

    const main = page.locator('main');
    for (const address of new Set([...sections, ...Object.keys(pages)])) {
      await open(address);
      for (const [label, roles] of Object.entries(pages[address] ?? {})) {
        if (roles.includes(role)) await button(main, t(label)).first().waitFor();
        else expect([address, label, await button(main, t(label)).count()]).toEqual([address, label, 0]);
      }
      const deadEnds = (await linksIn(main)).filter((hash) => !sections.includes(sectionOf(hash)));
      expect({ address, deadEnds, forbidden }).toEqual({ address, deadEnds: [], forbidden: [] });
      if (role === M) expect(await main.textContent()).not.toContain(userId);
    }
  },
);

describe.each(LANGUAGES)('in $locale', ({ locale, t, word }) => {
  it('tells a merchandiser that a link is not for them, and leads them to their first page', async () => {
    const { page, forbidden } = await consoleOf(M, locale, `#/users?userId=${userId}`);
    await sees(page, t('Your token may not open this page. Ask whoever gave it to you for another role.'));
    await sees(page, `my-${M} · ${word(M)}`);
    await link(page.locator('main'), t('Overview')).click();
    await button(page, t('New sale')).waitFor();
    expect(forbidden).toEqual([]);
  });

  it('lets support refund an order, and finance settle the refund from its first page', async () => {
    const order = await stage.paidOrder(await stage.createSale());
    const support = await consoleOf(S, locale);
    await card(support.page, t('Blocklist')).waitFor();
    await support.open(`orders/${order.id}`);
    await act(support.page, t('Refund'));
    await closed(support.page);

    const finance = await consoleOf(F, locale);
    const row = finance.page.getByRole('row').filter({ hasText: order.userId });
    await act(row, t('Paid back'), { reference: unique('re') });
    await eventually(async () => (await stage.read(`orders/${order.id}`)).owedAmount === 0);
    expect([...support.forbidden, ...finance.forbidden]).toEqual([]);
  });
});
