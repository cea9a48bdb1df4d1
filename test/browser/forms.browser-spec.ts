import { eventually, inSeconds, unique } from '../support';
import {
  act,
  button,
  card,
  closed,
  insist,
  LANGUAGES,
  link,
  loseAnswer,
  mistakesOn,
  sees,
  seesNo,
  submit,
} from './pages';
import { useStage } from './stage';

const stage = useStage();

describe.each(LANGUAGES)('the forms of the console, in $locale', ({ locale, t, word }) => {
  const open = (hash, options = {}) => stage.console(hash, { locale, ...options });
  const leave = (page) => button(page, t('Back')).click();
  const visit = (page, hash) => page.goto(`${stage.url}/console/${hash}`);
  const field = (page, name) => page.getByRole('dialog').locator(`[name="${name}"]`);
  const tooDear = t(
    'The price times the limit per user is above {maximum}, the most that an order may total. Lower one of them.',
    { maximum: '¥10,000,000,000.00' },
  );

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
    expect(await mistakesOn(page)).toEqual({ perUserLimit: tooDear });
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
    const sale = await stage.createSale({ price: 980, perUserLimit: 2 });
    const orderId = await stage.order(sale, unique('ann'), { quantity: 2 });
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
    await insist(page, t);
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
    await closed(page);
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

    await loseAnswer(page, '**/releases');
    await act(page, t('Load stock'), { quantity: '10' });
    await sees(page, t('No answer came. Trying again is safe.'));
    for (let press = 0; press < 3; press++) await page.keyboard.press('Escape');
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

  it('asks about a start that has passed, also one that passes while the dialog is open', async () => {
    const start = '2099-01-01T10:00';
    const time = locale === 'en' ? 'Jan 1, 2099, 10:00:00' : '2099年1月1日 10:00:00';
    const question = t('{label}: {time} has passed, so this opens at once.', { label: t('Starts'), time });
    const sku = unique('jug');
    const page = await open('#/sales');
    await page.clock.setFixedTime('2099-01-01T09:59:00+08:00');
    await act(page, t('New sale'), {
      title: 'Jug',
      sku,
      price: '1',
      startsAt: start,
      endsAt: '2099-01-02T10:00',
    });
    await page.clock.setFixedTime('2099-01-01T10:00:01+08:00');
    await submit(page, { quantity: '1' });
    await sees(page, question);
    await leave(page);
    await seesNo(page, question);
    expect(await stage.admin.list(`/v1/admin/sales?sku=${sku}`)).toEqual([]);
    await submit(page);
    await insist(page, t);

    // A start that was past already is no news in an edit.
    await act(page, t('Edit'), { price: '2' });
    await closed(page);
    expect(await stage.admin.list(`/v1/admin/sales?sku=${sku}`)).toMatchObject([{ price: 200 }]);

    await visit(page, '#/packets');
    await act(page, t('New campaign'), { senderId: 'brand', amount: '1', count: '1', startsAt: start });
    await sees(page, question);

    // It is still the day before in New York.
    await visit(page, '#/promotions');
    const offer = {
      'sales.0.sku': sku,
      'sales.0.title': 'Jug',
      'sales.0.price': '0',
      'sales.0.quantity': '1',
    };
    const slots = {
      from: '2099-01-01',
      until: '2099-01-02',
      timeZone: 'America/New_York',
      times: '20:00 9:00',
    };
    const [, begun] = t(
      'The first slot’s start, {time}, has passed. A slot that is under way opens at once.',
      { time: '|' },
    ).split('|');
    await act(page, t('New promotion'), { title: 'Jugs', ...slots, ...offer });
    await sees(page, t('A price of 0 gives the units away: each order is paid at once.'));
    expect(await page.getByText(begun).count()).toBe(0);
    await submit(page, { timeZone: 'Asia/Shanghai' });
    await page.getByText(begun).waitFor();
  });

  it('brings back what was typed however the dialog was left, and stores no personal data', async () => {
    const senderId = unique('sponsor');
    const page = await open('#/sales');
    await link(page, t('Rains')).click();
    await button(page, t('New rain')).click();
    await button(page, t('Add a round')).click();
    const typed = {
      title: 'Noon',
      senderId,
      'rounds.1.amount': '8.80',
      'rounds.1.endsAt': '2099-01-01T10:00',
    };
    for (const [name, text] of Object.entries(typed)) await field(page, name).fill(text);
    await field(page, 'isPaced').uncheck();
    const reopened = async () => {
      await closed(page);
      await button(page, t('New rain')).click();
      const shown = { isPaced: await field(page, 'isPaced').isChecked() };
      for (const name in typed) shown[name] = await field(page, name).inputValue();
      return shown;
    };

    await leave(page);
    expect(await reopened()).toEqual({ ...typed, isPaced: false });
    await page.keyboard.press('Escape');
    expect(await reopened()).toEqual({ ...typed, isPaced: false });
    await page.goBack();
    await closed(page);
    await page.goForward();
    expect(await reopened()).toEqual({ ...typed, isPaced: false });
    await page.reload();
    expect(await reopened()).toEqual({ ...typed, isPaced: false, senderId: '' });
    await page.getByText(t('Personal data, notes and secrets are not kept over a reload.')).waitFor();

    await button(page, t('Start afresh')).click();
    await button(page, t('Start afresh')).waitFor({ state: 'detached' });
    expect([await field(page, 'title').inputValue(), await field(page, 'rounds.1.amount').count()]).toEqual([
      '',
      0,
    ]);
  });

  it('keeps the key of an unanswered try over a reload, and starts clean once it is answered', async () => {
    const userId = unique('li');
    const page = await open(`#/users?userId=${userId}`);
    const balance = async () => (await stage.read(`wallets/${userId}`)).balance;
    const stored = () => page.evaluate<string>('JSON.stringify([sessionStorage, localStorage])');
    await loseAnswer(page, '**/deposits');
    await act(page, t('Deposit'), { amount: '7.77' });
    await sees(page, t('No answer came. Trying again is safe.'));
    await page.reload();
    await button(page, t('Deposit')).click();
    await sees(page, t('You sent this before, and no answer came. Sending it again does not do it twice.'));
    await page.keyboard.press('Enter');
    await closed(page);
    expect(await balance()).toBe(777);

    await button(page, t('Deposit')).click();
    expect(await field(page, 'amount').inputValue()).toBe('');
    await field(page, 'amount').fill('7.77');
    await field(page, 'reference').fill(`For ${userId}`);
    expect(await stored()).toContain('7.77');
    expect(await stored()).not.toContain(userId);
    await submit(page);
    await closed(page);
    expect(await balance()).toBe(1_554);
    expect(await stored()).not.toContain('7.77');
  });

  it('names the cause of a refusal beside the field that can mend it', async () => {
    const senderId = unique('sponsor');
    await stage.post(`wallets/${senderId}/deposits`, { amount: 2_550 });
    const page = await open('#/rains');
    await button(page, t('New rain')).click();
    // The arrow keys reach 30 February in whichever order the browser shows a date's parts.
    await field(page, 'rounds.0.startsAt').fill('2099-02-28T10:00');
    await field(page, 'rounds.0.startsAt').focus();
    for (const key of ['Tab', 'ArrowUp', 'ArrowUp']) await page.keyboard.press(key);
    const round = { 'rounds.0.endsAt': '2099-04-01T10:00', 'rounds.0.amount': '100', 'rounds.0.count': '1' };
    await submit(page, { title: 'Noon', senderId, ...round });
    expect(await mistakesOn(page)).toEqual({
      'rounds.0.startsAt': t('There is no such day, or a part of the date or the time is missing.'),
    });
    await submit(page, { 'rounds.0.startsAt': '2099-02-28T10:00' });
    const sums = { amount: '¥100.00', balance: '¥25.50', shortfall: '¥74.50' };
    expect(await mistakesOn(page)).toEqual({
      'rounds.0.amount': t(
        'This needs {amount}, and the wallet holds {balance}: it is {shortfall} short.',
        sums,
      ),
    });

    const sold = await stage.createSale({ sku: 'cup', endsAt: '2099-06-01T00:00:00Z' });
    await stage.order(sold, senderId);
    await visit(page, `#/sales/${sold.id}`);
    await act(page, t('Edit'), { startsAt: '2099-01-01T10:00' });
    expect(await mistakesOn(page)).toEqual({
      startsAt: t('“{name}” has orders, so its start cannot move.', { name: 'cup' }),
    });

    const raffle = await stage.createSale({
      endsAt: '2099-06-01T00:00:00Z',
      raffle: { closesAt: inSeconds(3_000) },
    });
    await visit(page, `#/sales/${raffle.id}`);
    await act(page, t('Edit'), { startsAt: '2099-01-01T10:00' });
    expect(await mistakesOn(page)).toEqual({
      startsAt: t('{heading}: {text}', {
        heading: t('Tickets close'),
        text: t('This must be after the start.'),
      }),
    });
    await stage.post(`sales/${raffle.id}/close`);
    await submit(page);
    await sees(
      page,
      locale === 'en'
        ? 'This cannot be done in the present state: The sale is closed.'
        : '当前状态不允许此操作：这场秒杀已关闭。',
    );

    const offer = {
      sku: 'gem',
      title: 'Gem',
      price: 1,
      endsAt: '2099-01-01T00:00:00Z',
      releases: [{ quantity: 1 }],
    };
    const promotion = await stage.post('promotions', { title: 'Gems', perUserLimit: 1_000, sales: [offer] });
    await visit(page, `#/promotions/${promotion.id}`);
    await act(page, t('Add a sale'), { sku: 'ore', title: 'Ore', price: '100000000', quantity: '1' });
    expect(await mistakesOn(page)).toEqual({ price: tooDear });
  });

  it('offers to take back a campaign’s shares, and not those of a gift', async () => {
    const senderId = unique('ann');
    await stage.post(`wallets/${senderId}/deposits`, { amount: 200 });
    const campaign = await stage.post('packets', { senderId, amount: 100, count: 2 });
    const { body: gift } = await stage
      .user(senderId)
      .post('/v1/packets', { amount: 100, count: 2, greeting: 'Gift' });
    const page = await open(`#/packets/${campaign.id}`);
    await button(page, t('Take back')).waitFor();
    await visit(page, `#/packets/${gift.id}`);
    await sees(page, 'Gift');
    expect(await button(page, t('Take back')).count()).toBe(0);
  });
});
