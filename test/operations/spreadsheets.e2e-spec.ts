import { parse } from 'csv-parse/sync';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { finished } from 'node:stream/promises';
import { eventually, inSeconds, rush, tally, unique, useQiang } from '../support';

const SAMPLE = resolve(__dirname, '../../docs/sample-sales.csv');
const HEADER = 'sku,title,price,quantity,startsAt,endsAt';
const WINDOW = '2099-11-11 10:00,2099-11-11 12:00';

const qiang = useQiang({ roles: ['api', 'all'] });

const send = (sheet, query = 'timeZone=Asia/Shanghai') =>
  qiang.admin.post(`/v1/admin/sales/imports?${query}`, sheet, {
    key: null,
    headers: { 'content-type': 'text/csv' },
  });
const sheetOf = (...rows) => [HEADER, ...rows].join('\n');
const salesOf = (sku) => qiang.admin.list(`/v1/admin/sales?sku=${sku}`);
const loadedOf = async (sku) => (await salesOf(sku)).map(({ stock }) => stock.loaded);
const placesOf = ({ body }) => body.errors.map(({ row, column }) => [row, column]);

describe('importing sales', () => {
  it.each([
    ['Relase time', 'releaseAt'],
    ['visibelAt (UTC)', 'visibleAt'],
    ['Limits', 'perUserLimit'],
  ])('refuses the header %s, rather than give %s its default', async (column, field) => {
    const { body } = await send(`${HEADER},${column},notes\n${unique('sku')},T,1,1,${WINDOW},2,x`);
    expect(body.errors).toMatchObject([{ row: 1, column, field, code: 'misspelt_column' }]);
  });

  it('previews the sample, imports it by command, and then knows it', async () => {
    const preview = await send(readFileSync(SAMPLE), 'timeZone=Asia/Shanghai&dryRun=true');
    expect(preview).toMatchObject({ status: 200, body: { dryRun: true, created: 4, unchanged: 0 } });
    expect(preview.body.sales[0]).toMatchObject({ id: null, rows: [2, 3], price: 1990 });
    expect(await salesOf('TEA-001')).toEqual([]);

    const command = await qiang.cli(['import', SAMPLE, '--time-zone', 'Asia/Shanghai']);
    expect(command).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('4 created, 0 imported before'),
    });
    expect(await salesOf('TEA-001')).toMatchObject([
      {
        title: '西湖龙井 250g',
        price: 1990,
        listPrice: 5900,
        perUserLimit: 2,
        startsAt: '2099-11-11T02:00:00.000Z',
        releases: [{ quantity: 300 }, { quantity: 200, at: '2099-11-11T08:00:00.000Z' }],
      },
    ]);
    expect(await send(readFileSync(SAMPLE))).toMatchObject({
      status: 200,
      body: { created: 0, unchanged: 4 },
    });

    const [byRoute, byCommand] = await qiang.admin.list('/v1/admin/actions');
    expect(byCommand).toMatchObject({ operator: expect.stringMatching(/^cli:/), route: 'qiang import' });
    expect(byCommand.body).toEqual({ bytes: readFileSync(SAMPLE).length, sha256: byRoute.body.sha256 });
  });

  it('has the command name each error, and fail', async () => {
    const { code, stderr } = await qiang.cli(['import', SAMPLE]);
    expect(code).toBe(1);
    expect(stderr).toContain('Row 6, column "Ends at": "2099-12-20 18:00" has no offset');
  });

  it('makes a sale that sells exactly its stock', async () => {
    const { body } = await send(
      sheetOf(`${unique('sku')},Pot,0.10,3,${inSeconds(-5)},${inSeconds(600)}`),
      '',
    );
    const answers = await rush(8, () => qiang.user().post(`/v1/sales/${body.sales[0].id}/purchases`));
    expect(tally(answers).sold_out).toBe(5);
    await qiang.expectCleanAudit();
  });

  it('stores nothing if any row is wrong, and names them all', async () => {
    const sku = unique('sku');
    const answer = await send(
      sheetOf(
        `${sku},Good,1,1,${WINDOW}`,
        `b,Bad,1.999.9,0,${WINDOW}`,
        'c,Past,1,1,2020-01-01,2020-01-02 10:00',
      ),
    );
    expect(answer.body.code).toBe('validation_failed');
    expect(placesOf(answer)).toEqual([
      [3, 'price'],
      [3, 'quantity'],
      [4, 'endsAt'],
    ]);
    expect(await salesOf(sku)).toEqual([]);
  });

  it('loads a plan once when it comes at once to two processes, saved in two ways', async () => {
    const [a, b] = [unique('a'), unique('b')];
    const forms = [
      sheetOf(`${a},Tea,19.90,7,${WINDOW}`, `${b},Pot,5,9,${WINDOW}`),
      `\ufeff计划\r\n结束时间;开始时间;库存;秒杀价;商品名称;货号;每人限购\r\n` +
        `2099/11/11 12:00;2099-11-11T02:00:00Z;9;5,00;Pot;${b};1\r\n;;;;;;\r\n` +
        `11/11/2099 12:00 PM;2099年11月11日 10:00;7;¥19,9;Tea;${a};\r\n`,
    ];
    const answers = await rush(9, (index) =>
      // An import that waits too long for its turn is told to try again.
      eventually(async () => {
        const answer = await send(forms[index % 3 === 0 ? 0 : 1]);
        return answer.status !== 503 && answer;
      }),
    );
    expect(tally(answers)).toEqual({ 201: 1, 200: 8 });
    expect([await loadedOf(a), await loadedOf(b)]).toEqual([[7], [9]]);
  });

  it('adds the new rows of a sheet that has grown, and leaves an edited sale alone', async () => {
    const [old, added] = [unique('a'), unique('b')];
    const row = `${old},Tea,1,7,${WINDOW}`;
    const [{ id }] = (await send(sheetOf(row))).body.sales;
    await qiang.admin.patch(`/v1/admin/sales/${id}`, { price: 90, startsAt: '2099-11-10T00:00:00Z' });
    const nextDay = `${old},Tea,1,4,2099-11-12 10:00,2099-11-12 12:00`;
    const { body } = await send(sheetOf(row, nextDay, `${added},Pot,1,2,${WINDOW}`));
    expect(body.sales).toMatchObject([
      { id, outcome: 'unchanged' },
      { outcome: 'created' },
      { outcome: 'created' },
    ]);
    expect(await salesOf(old)).toMatchObject([{ stock: { loaded: 4 } }, { price: 90, stock: { loaded: 7 } }]);
  });

  it('reports what would load a product twice, until the first sale is closed', async () => {
    const sheet = sheetOf(`000731,Tea,1,7,${WINDOW}`);
    const [{ id }] = (await send(sheet)).body.sales;
    const changed = sheetOf(`000731,Tea,2,8,${WINDOW}`);
    const attempts = [
      [await send(changed), ['price', 'quantity']],
      [await send(sheetOf(`731,Tea,1,7,${WINDOW}`)), ['sku']],
      [await send(sheetOf('000731,Tea,1,7,2099-11-11 10:30,2099-11-11 12:00')), ['startsAt']],
      [await send(sheet, 'timeZone=UTC'), ['startsAt']],
    ];
    for (const [{ body }, columns] of attempts)
      expect(body.errors).toMatchObject(
        columns.map((column) => ({ row: 2, column, message: expect.stringContaining(id) })),
      );

    await qiang.admin.post(`/v1/admin/sales/${id}/close`);
    expect((await send(sheet)).body).toMatchObject({ created: 0 });
    expect((await send(changed)).body).toMatchObject({ created: 1 });
  });

  it('reports a sale that was already made by hand', async () => {
    const { id, sku } = await qiang.createSale();
    const { body } = await send(sheetOf(`${sku},Teapot,5,10,${inSeconds(0)},${inSeconds(3600)}`));
    expect(body.errors).toMatchObject([{ row: 2, message: expect.stringContaining(id) }]);
  });

  it('takes a file larger than a JSON body, in any content type, up to its own limit', async () => {
    const rows = Array.from(
      { length: 1_100 },
      (_, index) => `bulk-${index},T,1,1,${WINDOW},${'n'.repeat(1_000)}`,
    );
    const sheet = [`${HEADER},notes`, ...rows].join('\n');
    const { body } = await qiang.admin.post('/v1/admin/sales/imports?timeZone=UTC', sheet);
    expect(body).toMatchObject({ created: 1_100, ignoredColumns: ['notes'] });
    expect((await send(sheet, 'timeZone=UTC')).body).toMatchObject({ unchanged: 1_100 });

    const headers = { 'content-length': 5 * 1024 * 1024 + 1 };
    const tooLarge = await qiang.admin.post('/v1/admin/sales/imports', '', { headers });
    expect(tooLarge.body).toMatchObject({ code: 'too_large', detail: 'The limit is 5242880 bytes.' });
  });

  it.each([
    ['timeZone=CST', 'timeZone'],
    ['encoding=klingon', 'encoding'],
    ['dryRun=maybe', 'dryRun'],
    ['dryrun=true', 'dryrun'],
    ['timeZone=UTC', 'body'],
  ])('refuses %s with no file, naming %s', async (query, field) => {
    expect((await send(undefined, query)).body).toMatchObject({
      code: 'validation_failed',
      errors: [{ field }],
    });
  });
});

describe('a sheet that has changed', () => {
  const EDIT = 'timeZone=UTC&edit=true';
  const [START, END] = WINDOW.split(',');
  const imported = async (sheet, query = 'timeZone=UTC') => (await send(sheet, query)).body;
  const codesOf = ({ errors }) => errors.map(({ field, code }) => [field, code]);

  it('offers its edits, applies them once, and keeps what was edited by hand', async () => {
    const sku = unique('sku');
    const sheet = (price, units, later, group) =>
      `${HEADER},releaseAt,group\n${sku},Tea,${price},${units},${WINDOW},,${group}\n${sku},,,${later},${WINDOW},2099-11-11 11:00`;
    const [{ id }] = (await imported(sheet(5, 50, 10, ''))).sales;
    await qiang.admin.patch(`/v1/admin/sales/${id}`, { title: 'Green tea' });
    const changed = sheet(4, 30, 15, 'gold');

    expect(await imported(changed, `${EDIT}&dryRun=true`)).toMatchObject({
      edited: 1,
      sales: [
        { id, changed: ['price', 'group', 'releases'], before: { price: 500, group: null }, price: 400 },
      ],
    });
    expect(await salesOf(sku)).toMatchObject([{ price: 500, stock: { loaded: 60 } }]);

    const answers = await rush(4, () =>
      eventually(async () => {
        const answer = await send(changed, EDIT);
        return answer.status !== 503 && answer;
      }),
    );
    expect(answers.map(({ body }) => body.refused)).toEqual([0, 0, 0, 0]);
    expect(await salesOf(sku)).toMatchObject([
      { title: 'Green tea', price: 400, group: 'gold', stock: { loaded: 45 } },
    ]);
    expect(await imported(changed)).toMatchObject({ unchanged: 1 });
    expect(codesOf(await imported(changed.replace(',group', ',notes'), EDIT))).toEqual([
      ['group', 'column_dropped'],
    ]);
    await qiang.admin.post(`/v1/admin/sales/${id}/postpone`, { startsAt: '2099-11-11T10:30:00Z' });
    expect(codesOf(await imported(sheet(4, 30, 20, 'gold'), EDIT))).toEqual([['quantity', 'sale_moved']]);
  });

  it('moves a start with its opening stock, by command, and warns before that', async () => {
    const sku = unique('sku');
    await imported(sheetOf(`${sku},Tea,5,7,${WINDOW}`));
    const file = join(tmpdir(), `${sku}.csv`);
    writeFileSync(file, `${HEADER},Owner\n${sku},Tea,4.50,7,2099-11-11 11:00,${END},Ann`);
    const { stdout } = await qiang
      .cli(['import', file, '--time-zone', 'UTC', '--edit'])
      .finally(() => rmSync(file));
    expect(stdout).toMatch(
      /^Warning: Row 1, column "Owner".*price: 5.00 CNY → 4.50 CNY.*0 created, 1 edited/s,
    );
    expect(await salesOf(sku)).toMatchObject([
      { releases: [{ quantity: 7, at: '2099-11-11T11:00:00.000Z' }] },
    ]);
  });

  it('adds stock to an open sale, but takes none from it', async () => {
    const [sku, window] = [unique('sku'), `${inSeconds(-60)},${inSeconds(3600)}`];
    const withUnits = (units) => imported(sheetOf(`${sku},Tea,5,${units},${window}`), EDIT);
    await withUnits(5);
    await withUnits(8);
    await withUnits(9);
    expect(codesOf(await withUnits(4))).toEqual([['quantity', 'release_opened']]);
    expect(await salesOf(sku)).toMatchObject([{ available: 9 }]);
  });

  it("says which edit a sale's rules refused, makes the others, and offers it again", async () => {
    const [a, b] = [unique('a'), unique('b')];
    const sheet = (end) => sheetOf(`${a},Tea,5,7,${START},${end}`, `${b},Pot,5,7,${START},${end}`);
    const [{ id }] = (await imported(sheet(END))).sales;
    await qiang.admin.patch(`/v1/admin/sales/${id}`, { startsAt: '2099-11-11T11:30:00Z' });
    expect(await imported(sheet('2099-11-11 11:00'), EDIT)).toMatchObject({
      sales: [{ outcome: 'refused' }, { outcome: 'edited' }],
      warnings: [{ row: 2, message: expect.stringContaining('endsAt must be after startsAt') }],
    });
    expect(await imported(sheet('2099-11-11 11:00'), `${EDIT}&dryRun=true`)).toMatchObject({
      edited: 1,
      unchanged: 1,
    });
  });

  it('adds many releases once, though several processes are asked for them', async () => {
    const sku = unique('sku');
    const later = Array.from({ length: 50 }, (_, at) => `${sku},,,1,${WINDOW},2099-11-11 11:${10 + at}`);
    const rows = [`${HEADER},releaseAt`, `${sku},Tea,5,1,${WINDOW},`];
    await imported(rows.join('\n'));
    await rush(4, () =>
      eventually(async () => (await send([...rows, ...later].join('\n'), EDIT)).status !== 503),
    );
    expect(await loadedOf(sku)).toEqual([51]);
  });

  it('makes no part of an edit that a sale refuses', async () => {
    const sku = unique('sku');
    const [{ id }] = (await imported(sheetOf(`${sku},Tea,5,7,${WINDOW}`))).sales;
    await qiang.admin.patch(`/v1/admin/sales/${id}`, { endsAt: '2099-11-11T10:30:00Z' });
    const sheet = `${HEADER},releaseAt\n${sku},Tea,1,3,${WINDOW},\n${sku},,,4,${WINDOW},2099-11-11 11:00`;
    expect(await imported(sheet, EDIT)).toMatchObject({ refused: 1 });
    expect(await salesOf(sku)).toMatchObject([{ price: 500, stock: { loaded: 7 } }]);
  });

  it.each([
    ['group', 'gold', '&promotion=Week'],
    ['releaseAt', '2099-11-11 11:00', ''],
  ])('does not lose its %s with the column', async (column, cell, query) => {
    const row = `${unique('sku')},Tea,5,7,${WINDOW}`;
    await imported(`${HEADER},${column}\n${row},${cell}`);
    expect(await imported(sheetOf(row), EDIT + query)).toMatchObject({
      errors: [{ field: column, code: 'column_dropped' }],
    });
  });

  it('is changed back to what a sale said that was replaced', async () => {
    const sku = unique('sku');
    const costing = (price, query = '') => imported(sheetOf(`${sku},Tea,${price},7,${WINDOW}`), EDIT + query);
    await costing(5);
    const [{ id }] = (await costing(5, '&promotion=Week')).sales;
    await costing(1);
    expect((await costing(5)).sales).toMatchObject([{ id, outcome: 'edited' }]);
    expect((await costing(5)).sales).toMatchObject([{ id, outcome: 'unchanged' }]);
    expect((await salesOf(sku))[0]).toMatchObject({ id, price: 500 });
  });

  it('makes a raffle and moves its close, but does not unmake it', async () => {
    const sku = unique('sku');
    const closing = (at) => imported(`${HEADER},Raffle closes\n${sku},Tea,5,7,${WINDOW},${at}`, EDIT);
    await closing('2099-11-11 11:00');
    await closing('2099-11-11 11:30');
    expect(codesOf(await closing(''))).toEqual([['raffleClosesAt', 'not_editable']]);
    expect(await salesOf(sku)).toMatchObject([{ raffle: { closesAt: '2099-11-11T11:30:00.000Z' } }]);
  });

  it('becomes a promotion after it was imported without one, and is then edited in it', async () => {
    const [a, b, open] = [unique('a'), unique('b'), unique('open')];
    const rows = [`${a},Tea,5,7,${WINDOW},3`, `${open},Pot,5,7,${inSeconds(-60)},${inSeconds(3600)},`];
    const sheet = (...lines) => [`${HEADER},limit`, ...lines].join('\n');
    const named = 'timeZone=UTC&promotion=Week&perUserLimit=5';
    const [apart, opened] = (await imported(sheet(...rows))).sales;
    expect(codesOf(await imported(sheet(...rows), `${named}&edit=true`))).toEqual([['sku', 'opened_apart']]);

    await qiang.admin.post(`/v1/admin/sales/${opened.id}/close`);
    const { promotionId, sales } = await imported(sheet(...rows), `${named}&edit=true`);
    expect(sales).toMatchObject([
      { outcome: 'created', replaces: apart.id },
      { outcome: 'created', replaces: null },
    ]);
    expect(await salesOf(a)).toMatchObject([
      { promotionId, status: 'scheduled' },
      { id: apart.id, status: 'ended' },
    ]);
    expect(await imported(sheet(...rows), named)).toMatchObject({ promotionId, unchanged: 2 });

    const unlimited = [rows[0].replace(/3$/, ''), rows[1]];
    expect(await imported(sheet(...unlimited), `${named}&edit=true`)).toMatchObject({
      promotionId,
      edited: 1,
    });
    expect((await salesOf(a))[0]).toMatchObject({ perUserLimit: 5, followsPromotionLimit: true });
    const grown = sheet(...unlimited, `${b},Cup,5,7,${WINDOW},`);
    expect(codesOf(await imported(grown, named))).toEqual([['sku', 'not_in_promotion']]);
    expect((await imported(grown)).warnings).toMatchObject([{ row: 4, code: 'made_outside_promotion' }]);
  });
});

describe('exporting', () => {
  async function exported(name, query = '') {
    const { status, headers, text } = await qiang.admin.get(`/v1/admin/exports/${name}?${query}`);
    expect([status, headers['content-type'], text[0]]).toEqual([200, 'text/csv; charset=utf-8', '\ufeff']);
    return parse(text, { bom: true, columns: true });
  }

  it('writes orders, payments, refunds and the ledger with every text kept as text', async () => {
    const from = `from=${inSeconds(0)}`;
    const sale = await qiang.createSale({ sku: '00042', price: 1990, perUserLimit: 3 });
    const buyer = qiang.user('=HYPERLINK("x")');
    const { orderId } = await eventually(async () => {
      const { body } = await buyer.post(`/v1/sales/${sale.id}/purchases`, { quantity: 3 });
      return Boolean(body.orderId) && body;
    });
    const reference = '4200001234202911110123456789';
    await qiang.admin.post(`/v1/admin/orders/${orderId}/payments`, {
      provider: '微信',
      reference,
      amount: 5970,
    });
    await qiang.admin.post(`/v1/admin/orders/${orderId}/refunds`, { amount: 5, note: '@a, "b"\nc' });
    await qiang.deposit('+86138', 1e12);

    const userId = `'=HYPERLINK("x")`;
    const createdAtUtc = expect.stringMatching(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/);
    expect((await exported('orders', from)).filter(({ id }) => id === orderId)).toMatchObject([
      { createdAtUtc, userId, sku: "'00042", unitPrice: '19.90', total: '59.70', refundedAmount: '0.05' },
    ]);
    expect(await exported('payments', from)).toMatchObject([
      { orderId, userId, provider: '微信', reference: `'${reference}`, amount: '59.70', currency: 'CNY' },
    ]);
    expect(await exported('refunds', from)).toMatchObject([
      { userId, note: `'@a, "b"\nc`, status: 'pending' },
    ]);
    expect(await exported('ledger', from)).toMatchObject([
      { account: 'wallet', holder: "'+86138", amount: '10000000000.00' },
      { account: 'host', holder: '', amount: '-10000000000.00', balanceAfter: '' },
    ]);
    expect(await exported('orders', 'to=2020-01-01T00:00:00Z')).toEqual([]);
    expect((await qiang.admin.get('/v1/admin/exports/constructor')).status).toBe(404);
  });

  it('has a row that commits after the end of its period', async () => {
    const [createdAt, to] = [new Date(Date.now() - 2_001), new Date(Date.now() - 2_000)];
    const id = `${createdAt.getTime().toString(36).padStart(9, '0')}late`;
    const exporting = exported('ledger', `from=${createdAt.toISOString()}&to=${to.toISOString()}`);
    // An export that did not wait would be over by the time that a later one is.
    for (let left = qiang.apis.length; left > 0; left--) await exported('ledger', 'to=2000-01-01T00:00:00Z');
    await qiang.sql(
      `INSERT INTO ledger_entries (id, account, holder, number, amount, kind, createdAt) VALUES (?, 'host', '', 0, 0, 'deposit', ?)`,
      [id, createdAt],
    );
    expect((await exporting).map((row) => row.id)).toContain(id);
  });

  describe('a long ledger', () => {
    // More bytes than the sockets' buffers hold, one row a millisecond from the start of 2001.
    const COUNT = 20_000;
    const PERIOD = 'from=2001-01-01T00:00:00Z&to=2002-01-01T00:00:00Z';

    beforeAll(async () => {
      const idOf = (row) => `${(Date.UTC(2001, 0) + row).toString(36).padStart(9, '0')}0`;
      const rowOf = (row) => [idOf(row), 'host', '', 0, row, 'deposit', 'r'.repeat(1000), '2001-01-01'];
      const insert =
        'INSERT INTO ledger_entries (id, account, holder, number, amount, kind, reference, createdAt) VALUES ?';
      for (let first = 0; first < COUNT; first += 1_000)
        await qiang.sql(insert, [Array.from({ length: 1_000 }, (_, row) => rowOf(first + row))]);
    });

    it('holds each row of the period once, in order, across pages', async () => {
      const rows = await exported('ledger', 'from=2001-01-01T00:00:00.500Z&to=2001-01-01T00:00:02.500Z');
      const cents = rows.map(({ amount }) => Number(amount.replace('.', '')));
      expect(cents).toEqual(Array.from({ length: 2_000 }, (_, index) => 500 + index));
    });

    it('breaks the download if MySQL fails on the way, and answers an error if it fails at once', async () => {
      const headers = { authorization: `Bearer ${qiang.admin.token}` };
      const [response] = await once(
        get(`${qiang.url}/v1/admin/exports/ledger?${PERIOD}`, { headers }).on('error', () => {}),
        'response',
      );
      const ending = finished(response).then(
        () => 'complete',
        ({ code }) => code,
      );
      await qiang.sql('RENAME TABLE ledger_entries TO mislaid');
      try {
        response.resume();
        expect([response.statusCode, await ending]).toEqual([200, 'ECONNRESET']);
        expect((await qiang.admin.get('/v1/admin/exports/ledger')).body.code).toBe('try_again');
        // A HEAD request reads no row, so it does not miss the table.
        expect((await qiang.admin.send('HEAD', '/v1/admin/exports/ledger')).status).toBe(200);
      } finally {
        await qiang.sql('RENAME TABLE mislaid TO ledger_entries');
      }
    });
  });
});
