import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useQiang } from '../support';
import { workbookOf } from './workbooks';

/** The sample as LibreOffice 7.4 saves it in each locale: as it opened it, and with that locale's formats applied. */
const SAVED = join(__dirname, 'saved-sheets');
const HEADER = ['sku', 'title', 'price', 'quantity', 'start', 'end'];
const LIMITED = [...HEADER, 'limit'];
/** 2099-11-11, as a spreadsheet counts days. */
const DAY = 73_000;

const qiang = useQiang({ roles: ['api'] });

const send = (file, query = 'dryRun=true') =>
  qiang.admin.post(`/v1/admin/sales/imports?timeZone=Asia/Shanghai&${query}`, file, { key: null });

const sale = (sku, price = 1) => [sku, 'T', price, 1, { day: DAY + 0.5 }, { day: DAY + 0.75 }];
const errorsOf = async (file) => (await send(file)).body.errors.map(({ row, message }) => [row, message]);

describe('the sample', () => {
  beforeAll(async () => {
    expect((await send(readFileSync(join(__dirname, '../../docs/sample-sales.csv')), '')).body.created).toBe(
      4,
    );
  });

  it.each(readdirSync(SAVED))('is the same four sales when it is saved as %s', async (name) => {
    expect((await send(readFileSync(join(SAVED, name)))).body).toMatchObject({
      created: 0,
      unchanged: 4,
      warnings: [],
    });
  });
});

describe('a workbook', () => {
  it('gives the sales of whichever sheet has them, without the noise of binary fractions', async () => {
    const row = [
      6901234567892,
      'T',
      0.1 + 0.2,
      1,
      { day: DAY + 0.41666666 },
      { day: DAY + 1, style: 'dayAlone' },
    ];
    const { body } = await send(workbookOf({ Notes: [['Read me']], Plan: [['Double 11'], HEADER, row] }));
    expect(body).toMatchObject({
      sales: [
        {
          sku: '6901234567892',
          price: 30,
          startsAt: '2099-11-11T02:00:00.000Z',
          endsAt: '2099-11-12T16:00:00.000Z',
        },
      ],
      warnings: [{ row: 3, field: 'endsAt' }],
    });
  });

  it('keeps the zeros that a number is shown with, also those of a formula', async () => {
    const formula = { xml: `<c r="A3" s="2" t="n"><f>A2+1</f><v>418</v></c>` };
    const rows = [sale({ number: 417, style: 'fiveDigits' }), sale(formula), sale(419)];
    const { body } = await send(workbookOf({ Plan: [HEADER, ...rows] }));
    expect(body.sales.map(({ sku }) => sku)).toEqual(['00417', '00418', '419']);
  });

  it('ends a sale as its own cell shows, whatever the rest of the column holds', async () => {
    const endsOf = async (...ends) => {
      const rows = ends.map((end, index) => sale(`ends-${index}`).with(5, end));
      return (await send(workbookOf({ Plan: [HEADER, ...rows] }))).body.sales.map(({ endsAt }) => endsAt);
    };
    expect(await endsOf({ day: DAY + 1 })).toEqual(['2099-11-11T16:00:00.000Z']);
    expect(await endsOf({ day: DAY + 1, style: 'dayAlone' }, { day: DAY + 0.75 })).toEqual([
      '2099-11-12T16:00:00.000Z',
      '2099-11-11T10:00:00.000Z',
    ]);
  });

  it('is refused with the cause', async () => {
    expect(
      await errorsOf(workbookOf({ Plan: [HEADER, sale('a', 19.999), sale(1234567890123456e3)] })),
    ).toEqual([
      [2, expect.stringContaining('at most 2 decimals')],
      [3, expect.stringContaining('rounded')],
    ]);
    expect(await errorsOf(workbookOf({ May: [HEADER, sale('a')], June: [HEADER, sale('b')] }))).toEqual([
      [null, expect.stringContaining('"May" and "June" each have sales')],
    ]);
    expect(await errorsOf(workbookOf({ Plan: [HEADER] }).subarray(0, 200))).toEqual([
      [null, expect.stringContaining('not an .xlsx workbook')],
    ]);
  });

  it('does not take an error, a formula with no result, a percentage or a bare time for a value', async () => {
    const rows = [
      [...sale('a'), { xml: '<c t="e"><v>#N/A</v></c>' }],
      sale('b').with(1, { xml: '<c t="e"><f>X1</f><v>#REF!</v></c>' }),
      [...sale('c'), { xml: '<c><f t="shared" si="0" ref="G4:G5">1+2</f><v/></c>' }],
      [...sale('d'), { xml: '<c><f t="shared" si="0"/></c>' }],
      sale('e', { number: 0.5, style: 'percent' }),
      sale('f').with(4, { number: 0.5, style: 'clock' }),
    ];
    expect((await send(workbookOf({ Plan: [LIMITED, ...rows] }))).body.errors).toMatchObject([
      { row: 2, column: 'limit', code: 'error_value' },
      { row: 3, column: 'title', code: 'error_value' },
      { row: 4, column: 'limit', code: 'formula_without_value' },
      { row: 5, column: 'limit', code: 'formula_without_value' },
      { row: 6, code: 'not_a_price', values: { cell: '"50%"' } },
      { row: 7, code: 'unreadable_time', values: { cell: '"12:00:00"' } },
    ]);
  });

  it('does not believe a program that stores 0 for every formula', async () => {
    const row = sale('a').with(1, { xml: '<c><f>UPPER(A2)</f><v>0</v></c>' });
    expect(await errorsOf(workbookOf({ Plan: [HEADER, row] }))).toEqual([
      [2, expect.stringContaining('formula')],
    ]);
  });

  it('gives a merged cell to each row and column that it covers', async () => {
    const rows = [
      ['Double 11'],
      [...HEADER, 'list price', 'limit'],
      [...sale('a'), 3, null],
      [...sale('b').with(1, null), null, null],
      [null],
      ['Total'],
    ];
    const merges = ['A1:H1', 'B3:B4', 'G3:H4', 'A4:A5', 'A6:F6'];
    const terms = { title: 'T', listPrice: 300, perUserLimit: 3 };
    expect((await send(workbookOf({ Plan: { rows, merges } }))).body).toMatchObject({
      sales: [
        { sku: 'a', ...terms },
        { sku: 'b', ...terms },
      ],
      warnings: [{ row: 6, code: 'totals_row' }],
    });
  });

  it('refuses merged units and a hidden column, which may be meant in two ways', async () => {
    const rows = [LIMITED, [...sale('a'), 2], sale('b').with(3, null)];
    const file = workbookOf({
      Plan: { rows, merges: ['D2:D3'], columns: '<col min="7" max="9" hidden="1"/>' },
    });
    expect((await send(file)).body.errors).toMatchObject([
      { row: 1, column: 'limit', code: 'hidden_column' },
      { row: 2, column: 'quantity', code: 'merged_quantity' },
    ]);
  });

  it('skips charts and hidden sheets, and names the hidden and filtered rows that it skips', async () => {
    const hidden = (sku, attributes = 'hidden="true"') => ({ cells: sale(sku), attributes });
    const file = workbookOf({
      Chart: { chart: true },
      Old: { state: 'hidden', rows: [HEADER, sale('old')] },
      Plan: [HEADER, sale('a'), hidden('b'), sale('c'), hidden('d'), hidden('e', 'ht="0" customHeight="1"')],
      Trend: { chart: true },
    });
    expect((await send(file)).body).toMatchObject({
      sales: [{ sku: 'a' }, { sku: 'c' }],
      warnings: [
        { row: 3, code: 'hidden_row' },
        { row: 5, code: 'hidden_rows', values: { last: 6 } },
      ],
    });
  });

  it('reads dates from 1904, rich text, and cells with no references', async () => {
    const runs = '<r><t xml:space="preserve">Red </t></r><r><rPr><b/></rPr><t>mug</t></r>';
    const parts = { 'xl/strings.xml': `<sst><si>${runs}<rPh><t>マグ</t></rPh></si></sst>` };
    const rows = [
      HEADER,
      ['a', { xml: '<c t="s"><v>0</v></c>' }, 1, 1, { day: DAY - 1462 }, { day: DAY - 1461.5 }],
    ];
    const file = workbookOf({ Plan: { rows, bare: true } }, { properties: 'date1904="true"', parts });
    expect((await send(file)).body.sales).toMatchObject([
      { title: 'Red mug', startsAt: '2099-11-10T16:00:00.000Z', endsAt: '2099-11-11T04:00:00.000Z' },
    ]);
  });

  it('warns of an end at midnight among ends that have a time', async () => {
    const { body } = await send(
      workbookOf({ Plan: [HEADER, sale('a'), sale('b').with(5, { day: DAY + 1 })] }),
    );
    expect(body.warnings).toMatchObject([{ row: 3, message: expect.stringContaining('as that day begins') }]);
  });

  const farRow = (number, cell) => ({ number, cells: [{ xml: `<c r="${cell}${number}"><v>1</v></c>` }] });
  it.each([
    ['has too many rows', () => workbookOf({ Plan: [HEADER, sale('a'), farRow(25_001, 'C')] })],
    [
      'unpacks to too many bytes',
      () => workbookOf({ Plan: [HEADER] }, { parts: { 'xl/large.xml': ' '.repeat(65 << 20) } }),
    ],
    ['has one cell in its farthest corner', () => workbookOf({ Plan: [HEADER, farRow(1_048_576, 'XFD')] })],
  ])('that %s is too large', async (_what, make) => {
    expect((await send(make())).body.code).toBe('too_large');
  });
});

it('does not load stock twice for a sku that an earlier version stored with its mark', async () => {
  const sheetOf = (sku) => `${HEADER}\n${sku},T,1,1,2099-11-11 10:00,2099-11-11 12:00`;
  await send(sheetOf('marked'), '');
  await qiang.sql(`UPDATE sales SET sku = "'0099" WHERE sku = 'marked'`);
  await qiang.sql(
    `UPDATE imported_sales SET looseSku = "'0099", plan = REPLACE(plan, 'marked', "'0099") WHERE looseSku = 'marked'`,
  );
  expect(await errorsOf(sheetOf("'0099"))).toEqual([[2, expect.stringContaining('has changed since')]]);
});

it('takes the order of dates from the command', async () => {
  const file = join(SAVED, 'en-US-formatted.csv');
  const run = (order) =>
    qiang.cli(['import', file, '--dry-run', '--time-zone', 'Asia/Shanghai', '--date-order', order]);
  expect(await run('mdy')).toMatchObject({ code: 0 });
  expect(await run('dmy')).toMatchObject({ code: 1, stderr: expect.stringContaining('is in the order mdy') });
});
