import { DateTime } from 'luxon';
import { StripeStandIn } from '../servers';
import { eventually, inSeconds } from '../support';
import { tap } from '../support/steps';
import { button, LANGUAGES } from './pages';
import { useStage } from './stage';

const stripe = new StripeStandIn();
beforeAll(() => stripe.start());
afterAll(() => stripe.stop());
const stage = useStage(() => ({
  ...stripe.env,
  PUBLIC_URL: 'https://qiang.example',
  PAYOUT_REVIEW_ABOVE: '1000',
}));

const USER = 'oUpF8uMuAJO_M2pxb1Q9zNjWeS6o-7f3c9a1e';
const SKU = 'AJ1-RETRO-HIGH-OG-CHICAGO-2099-EU42.5';
const TITLE = 'Air Runner Retro High “Lost and Found”, members’ edition 双十一会员专享限量复刻款';
const REFERENCE = '4200001234209911110123456789_ch_3PqRsT2eZvKYlo2C1aBcDeFg';
const NOTE = 'The parcel came back undelivered, and the buyer asked for the money by telephone';
const PRICE = 1_299_900;
const OFFER = { sku: SKU, title: TITLE, price: PRICE, releases: [{ quantity: 120_000 }] };

/** Pages that are not in the sidebar. */
const details = [];

async function seedSales() {
  const releases = [...OFFER.releases, { quantity: 30_000, at: inSeconds(3_000) }];
  const sale = await stage.createSale({ ...OFFER, releases });
  const orderId = await stage.order(sale, USER);
  const payment = { provider: 'china-merchants-bank', reference: REFERENCE, amount: PRICE };
  await stage.post(`orders/${orderId}/payments`, payment);
  const refund = await stage.post(`orders/${orderId}/refunds`, { amount: 649_950, note: NOTE });
  await stage.post(`refunds/${refund.id}/fail`, { note: NOTE, reference: REFERENCE });
  await stage.post(`orders/${orderId}/refunds`, { amount: 100_000 });
  const unpaidId = await stage.order(sale, `${USER}2`);
  await stage.user(`${USER}2`).post(`/v1/orders/${unpaidId}/checkouts`, { provider: 'stripe' });

  const raffle = await stage.createSale({ ...OFFER, raffle: { closesAt: inSeconds(3_000) } });
  await stage.user(USER).post(`/v1/sales/${raffle.id}/tickets`);
  const drop = await stage.createSale({ ...OFFER, waitingRoom: { rate: 5 } });
  await stage.user(USER).post(`/v1/rooms/${drop.id}/places`);
  const slots = { timeZone: 'UTC', from: '2099-11-10', until: '2099-11-11', times: ['10:00'], minutes: 60 };
  const promotion = await stage.post('promotions', { title: TITLE, slots, sales: [OFFER] });
  details.push(
    ...[sale, raffle, drop].map(({ id }) => `sales/${id}`),
    ...[orderId, unpaidId].map((id) => `orders/${id}`),
    `refunds/${refund.id}`,
    `promotions/${promotion.id}`,
    `users?userId=${USER}&saleId=${sale.id}`,
  );
}

async function seedMoney() {
  const user = stage.user(USER);
  await stage.post(`wallets/${USER}/deposits`, { amount: 900_000_000, reference: REFERENCE });
  await stage.admin.put(`/v1/admin/wallets/${USER}/payee`, {
    provider: 'stripe',
    account: 'acct_1PqRsT2eZvKY',
  });
  expect((await user.post('/v1/wallet/payouts', { amount: 50_000 })).body.status).toBe('in_review');
  const { body: topUp } = await user.post('/v1/wallet/top-ups', { provider: 'stripe', amount: 50_000 });
  stripe.pay(topUp);
  await stripe.deliver(stripe.outbox.pop(), `${stage.url}/v1/providers/stripe/notifications`);
  const { reference } = stripe.addStrayPayment({ number: `${topUp.id}9`, amount: PRICE });
  const day = DateTime.fromMillis(stripe.paidTrades.get(reference).chargedAt, { zone: 'UTC' }).toISODate();
  await stage.post('providers/stripe/statements', { day });
  await stage.post('blocklist', { userIds: [`${USER}3`] });
}

async function seedLuck() {
  const terms = { senderId: USER, amount: 88_888_800, count: 100_000 };
  const packet = await stage.post('packets', { ...terms, greeting: TITLE });
  await stage.user(`${USER}2`).post(`/v1/packets/${packet.id}/claims`);
  const round = (year) => ({
    ...{ startsAt: `${year}-01-01T00:00:00Z`, endsAt: `${year + 70}-01-01T00:00:00Z` },
    ...{ amount: terms.amount, count: terms.count, prizes: [{ code: 'tea', title: TITLE, count: 5_000 }] },
  });
  const rain = await stage.post('rains', {
    ...{ senderId: USER, title: TITLE, tapsPerRound: 5, winsPerUser: 1, odds: 1, pace: 'none' },
    rounds: [round(2020), round(2100)],
  });
  await tap(stage.user(`${USER}2`), rain);
  details.push(`packets/${packet.id}`, `rains/${rain.id}`);
}

beforeAll(async () => {
  await seedSales();
  await seedMoney();
  await seedLuck();
});

/** Runs in the page. An id is shortened on purpose, and has its whole self as its title. */
function flawsOfTables(tables) {
  const flaws = [];
  for (const table of tables) {
    const page = table.ownerDocument;
    const right = Math.min(
      table.parentElement.getBoundingClientRect().right,
      page.documentElement.clientWidth,
    );
    for (const row of table.tBodies[0].rows) {
      const boxes = [...row.cells].map((cell) => cell.getBoundingClientRect());
      for (const [index, cell] of [...row.cells].entries()) {
        const box = boxes[index];
        const covers = (other) =>
          other !== box &&
          Math.min(box.right, other.right) - Math.max(box.left, other.left) > 1 &&
          Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top) > 1;
        if (boxes.some(covers)) flaws.push(`covered: ${cell.innerText}`);
        if (box.right > right + 1 || cell.scrollWidth > cell.clientWidth + 1)
          flaws.push(`cut off: ${cell.innerText}`);
      }
    }
  }
  return flaws;
}

it.each(LANGUAGES)('covers and cuts off no cell of any table, in $locale', async ({ locale, t }) => {
  const page = await stage.console('', { locale });
  const sections = await page.locator('nav a').evaluateAll((links) => links.map(({ hash }) => hash.slice(2)));
  const csv = `SKU,Title,Price,List price,Quantity,Start,End\n${SKU},"${TITLE}",12999,1,120000,2099-11-11 10:00,2099-11-11 11:00`;
  /** What brings out the tables that a page does not start with. */
  const reveal = {
    async spreadsheets() {
      await page
        .getByLabel(t('File'))
        .setInputFiles({ name: 'a.csv', mimeType: 'text/csv', buffer: Buffer.from(csv) });
      await button(page, t('Check')).click();
      await page.getByRole('cell', { name: SKU }).waitFor();
    },
    providers: () => page.getByRole('cell', { name: '¥12,999.00' }).waitFor(),
    [details.at(-1)]: async () => {
      await button(page, t('Add it up now')).click();
      await page.getByText(t('Signs of a farm')).waitFor();
    },
  };

  for (const address of [...sections, ...details]) {
    await page.setViewportSize({ width: 1280, height: 720 });
    await page.goto(`${stage.url}/console/#/${address}`);
    await page.getByRole('heading', { level: 1 }).waitFor();
    await reveal[address]?.();
    // The audit lists only what is wrong.
    if (address !== 'audit') await page.locator('table').first().waitFor();
    await page.getByText(t('Loading…')).first().waitFor({ state: 'detached' });
    for (const width of [1280, 320]) {
      await page.setViewportSize({ width, height: 720 });
      await eventually(async () => {
        expect(await page.evaluate('innerWidth')).toBe(width);
        const flaws = await page.locator('table').evaluateAll(flawsOfTables);
        if (width === 1280 && (await page.locator('.stacked').count()) > 0) flaws.push('stacked');
        expect({ address, width, flaws }).toEqual({ address, width, flaws: [] });
      });
    }
  }
});
