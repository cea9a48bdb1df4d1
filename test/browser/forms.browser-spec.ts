import { eventually, unique } from '../support';
import { act, button, card, closed, LANGUAGES, link, loseAnswer, mistakesOn, sees, submit } from './pages';
import { useStage } from './stage';

const stage = useStage();

describe.each(LANGUAGES)('the forms of the console, in $locale', ({ locale, t, word }) => {
  const open = (hash, options = {}) => stage.console(hash, { locale, ...options });
  const leave = (page) => button(page, t('Back')).click();
  const insist = async (page) => {
    await page.getByLabel(t('Yes, that is what I mean')).check();
    await submit(page);
    await closed(page);
  };

  it('shows all mistakes at once, each at its field, in the language and the units of the page', async () => {
    const page = await open('#/sales');
    const window = { startsAt: '2099-01-02T10:00', endsAt: '2099-01-01T10:00' };
    await act(page, t('New sale'), {
      title: 'Jug',
      quantity: '0',
      price: '10000000001',
      listPrice: 'dear',
      ...window,
    });
    expect(await mistakesOn(page)).toEqual({
      sku: t('This is needed.'),
      quantity: t('Enter a whole number from {minimum} to {maximum}.', {
        minimum: 1,
        maximum: '1,000,000,000',
      }),
      price: t('Enter an amount from {minimum} to {maximum}.', {
        minimum: '¥0.00',
        maximum: '¥10,000,000,000.00',
      }),
      listPrice: t('Enter an amount such as {amount}.', { amount: '19.90' }),
      endsAt: t('This must be after the start.'),
    });

    // Only the API knows this rule.
    const sku = unique('jug');
    const mended = { sku, quantity: '1,000', listPrice: '', endsAt: '2099-01-03T10:00' };
    await submit(page, { ...mended, price: '10000000000', perUserLimit: '2' });
    expect(await mistakesOn(page)).toEqual({
      perUserLimit: t('The price times this limit may be at most {maximum}.', {
        maximum: '¥10,000,000,000.00',
      }),
    });
    await submit(page, { price: '19,90', listPrice: ' ¥1,299.5 ' });
    await closed(page);
    expect(await stage.admin.list(`/v1/admin/sales?sku=${sku}`)).toMatchObject([
      { price: 1990, listPrice: 129_950, stock: { loaded: 1_000 } },
    ]);
  });

  it('says in money what is left of a payment, also when another refund came first', async () => {
    const order = await stage.paidOrder(await stage.createSale({ price: 980 }));
    const page = await open(`#/orders/${order.id}`);
    await act(page, t('Refund'), { amount: '10' });
    expect(await mistakesOn(page)).toEqual({
      amount: t('Only {maximum} is left to refund.', { maximum: '¥9.80' }),
    });
    await stage.post(`orders/${order.id}/refunds`, { amount: 900 });
    await submit(page, { amount: '5' });
    await sees(page, t('Only {maximum} is left to refund.', { maximum: '¥0.80' }));
  });

  it('asks before it refunds everything for only some of the units', async () => {
    const [sale, user] = [await stage.createSale({ price: 980, perUserLimit: 2 }), stage.user(unique('ann'))];
    const { orderId } = (await user.post(`/v1/sales/${sale.id}/purchases`, { quantity: 2 })).body;
    await stage.post(`orders/${orderId}/payments`, { provider: 'bank', reference: orderId, amount: 1960 });
    const page = await open(`#/orders/${orderId}`);
    await act(page, t('Refund'), { restockQuantity: '1' });
    await sees(page, t('This refunds all that is left, though only some of the units come back.'));
    await submit(page, { amount: '9.80' });
    await closed(page);
    expect(await stage.read(`orders/${orderId}`)).toMatchObject({
      refundedAmount: 980,
      restockedQuantity: 1,
    });
  });

  it('refuses a sale, a campaign, a release or a period that cannot be meant', async () => {
    const past = { startsAt: '2020-01-01T10:00', endsAt: '2020-01-02T10:00' };
    const page = await open('#/sales', { timezoneId: 'America/New_York' });
    await act(page, t('New sale'), { title: ' \u200b ', sku: 'jug', quantity: '1', price: '1', ...past });
    expect(await mistakesOn(page)).toEqual({
      title: t('This is needed.'),
      endsAt: t('This time has passed.'),
    });
    await submit(page, { title: 'Jug', startsAt: '2099-03-08T02:30', endsAt: '2099-04-01T10:00' });
    expect(await mistakesOn(page)).toEqual({
      startsAt: t('This time does not exist: the clocks skip it for daylight saving.'),
    });

    await page.goto(`${stage.url}/console/#/packets`);
    await act(page, t('New campaign'), { senderId: 'brand', amount: '1', count: '1', ...past });
    expect(await mistakesOn(page)).toEqual({ endsAt: t('This time has passed.') });
    await submit(page, { endsAt: '' });
    expect(await mistakesOn(page)).toEqual({ endsAt: t('With no end given, it would be over already.') });

    await page.goto(`${stage.url}/console/#/sales/${(await stage.createSale()).id}`);
    await act(page, t('Load stock'), { quantity: '1', at: past.startsAt });
    expect(await mistakesOn(page)).toEqual({ at: t('This time has passed.') });

    await page.goto(`${stage.url}/console/#/spreadsheets`);
    await page.locator('[name=from]').fill(past.endsAt);
    await page.locator('[name=to]').fill(past.startsAt);
    await button(page, `↓ ${word('orders')}`).click();
    expect(await mistakesOn(page)).toEqual({ to: t('This must be after From.') });
  });

  it('asks about a list price below the price, and about moving a sale past its releases', async () => {
    const releases = [
      { quantity: 1 },
      { quantity: 2, at: '2099-01-02T00:00:00Z' },
      { quantity: 4, at: '2099-01-08T00:00:00Z' },
    ];
    const window = { startsAt: '2099-01-01T00:00:00Z', endsAt: '2099-01-09T00:00:00Z' };
    const { id } = await stage.createSale({ title: ' ', releases, ...window });
    const page = await open('#/sales');
    await link(page, t('Untitled')).first().click();

    const moved = { startsAt: '2099-01-03T08:00', endsAt: '2099-01-05T08:00' };
    await act(page, t('Edit'), { listPrice: '4', ...moved });
    await sees(
      page,
      t('The list price, {listPrice}, is below the price, {price}.', { listPrice: '¥4.00', price: '¥5.00' }),
    );
    await sees(
      page,
      t('Timed releases of {units} units are before the new start, and will all open with it.', { units: 2 }),
    );
    await sees(
      page,
      t('Timed releases of {units} units are after the new end, and will not go on sale.', { units: 4 }),
    );
    await submit(page);
    expect((await stage.read(`sales/${id}`)).listPrice).toBeNull();
    await insist(page);
    expect(await stage.read(`sales/${id}`)).toMatchObject({
      listPrice: 400,
      startsAt: '2099-01-03T00:00:00.000Z',
    });
  });

  it('trims ids, shows what cannot be seen, and withdraws from a look-alike wallet', async () => {
    const [bot, li] = [unique('bot'), unique('li')];
    await stage.post(`wallets/${li}%20/deposits`, { amount: 700 });
    await stage.admin.put(`/v1/admin/blocklist/${bot}%E2%80%8B`);
    const page = await open('#/users');
    await act(page, t('Block a user'), { userId: `${bot}\u200bx` });
    expect((await mistakesOn(page)).userId).toContain(`${bot}⟨U+200B⟩x`);
    await submit(page, { userId: `${bot} ` });
    await link(page, bot).waitFor();
    await link(page, `${bot}⟨U+200B⟩`).waitFor();

    const find = async (typed) => {
      await page.getByLabel(t('User id')).fill(typed);
      await page.keyboard.press('Enter');
    };
    await find(`${li} `);
    await sees(page, `${t('Balance')} ¥0.00`);
    await find(`${li}␣`);
    await sees(page.getByRole('heading'), `${li}␣`);
    await act(page, t('Withdraw'), { amount: '8' });
    expect(Object.keys(await mistakesOn(page))).toEqual(['amount']);
    await submit(page, { amount: '7' });
    await closed(page);
    expect((await stage.read(`wallets/${li}%20`)).balance).toBe(0);
  });

  it('has dialogs with the usual manners', async () => {
    const title = 'Two\nlines';
    const { id, endsAt } = await stage.createSale({ title });
    const page = await open('#/sales');
    const focused = () => page.locator(':focus').innerText();
    await page.goto(`${stage.url}/console/#/sales/${id}`);

    await act(page, t('Edit'), { price: '6' });
    await closed(page);
    expect(await stage.read(`sales/${id}`)).toMatchObject({ title, price: 600, endsAt });
    expect(await focused()).toBe(t('Edit'));

    await button(page, t('Load stock')).click();
    await page.getByRole('dialog', { name: t('Load stock into “{title}”', { title }) }).waitFor();
    await page.keyboard.press('Escape');
    await closed(page);
    expect(await focused()).toBe(t('Load stock'));

    await button(page, t('Load stock')).click();
    await page.keyboard.type('12');
    for (let press = 0; press < 3; press++) await page.keyboard.press('Escape');
    expect(await page.locator('[name=quantity]').inputValue()).toBe('12');
    await button(page, t('Leave')).click();

    await loseAnswer(page, '**/releases');
    await act(page, t('Load stock'), { quantity: '10' });
    await sees(page, t('No answer came. Trying again is safe.'));
    await leave(page);
    await sees(page, t('This may have gone through. If you leave, look before you do it again.'));
    await submit(page, { quantity: '11' });
    await sees(
      page,
      t('Your earlier try went through, as you sent it then. This change to it was not made.'),
    );
    await leave(page);
    await sees(card(page, t('Stock')), t('{units} loaded', { units: 30 }));

    // Its button goes with the change, and focus stays in the page.
    await act(page, t('Close'));
    await sees(page, word('ended'));
    await eventually(async () => (await page.locator('main:focus').count()) === 1);

    await page.goto(`${stage.url}/console/#/packets`);
    await button(page, t('New campaign')).click();
    await page.goBack();
    await closed(page);
  });
});
