import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../src/platform';
import { Currency } from '../../src/platform/currency';
import { Planner } from '../../src/operations/spreadsheets/plan';
import { readSheet } from '../../src/operations/spreadsheets/sheet';
import { salePlanView } from '../../src/operations/spreadsheets/spreadsheets.view';
import { zoneNamed } from '../../src/platform/time-zones';
import { warningsOf } from '../../src/operations/spreadsheets/warnings';

const SAMPLE = readFileSync(join(__dirname, '../../docs/sample-sales.csv'), 'utf8');
const [HEADERS, ...ROWS] = parse(SAMPLE);
const HEADER = 'sku,title,price,quantity,start,end,release';
const WINDOW = '2030-11-11 10:00,2030-11-11 22:00';

async function read(file, encoding = 'utf-8', dateOrder = undefined) {
  const sheet = await readSheet(Buffer.from(file), encoding);
  if (sheet instanceof Refusal) return { sales: [], flaws: sheet.fields.errors, ...sheet };
  const stated = { zone: zoneNamed('Asia/Shanghai'), dateOrder };
  const { sales, flaws } = await new Planner(sheet, new Currency('CNY'), stated, new Date(0)).plan();
  return {
    sales: sales.map(({ stock }) => salePlanView(stock)),
    flaws,
    warnings: warningsOf(sheet, sales, () => []),
  };
}

const flaw = (row, column, message) => ({ row, column, message: expect.stringMatching(message) });

describe('the sample', () => {
  it('is four sales', async () => {
    expect(await read(SAMPLE)).toMatchObject({
      flaws: [],
      warnings: [],
      sales: [
        { sku: 'TEA-001', price: 1990, releases: [{ quantity: 300 }, { quantity: 200 }] },
        { title: 'Teapot, cast iron', endsAt: new Date('2099-11-12T02:00:00Z') },
        { title: '55" television', price: 129950 },
        { sku: '00417', price: 99, listPrice: null, perUserLimit: 4 },
      ],
    });
  });

  const chinese = '货号 商品名称 秒杀价（元） 原价 库存(件) 开始时间* 结束时间 投放时间 每人限购'.split(' ');
  it.each(
    Object.entries({
      'a byte-order mark and Windows line ends': `\ufeff${SAMPLE.replaceAll('\n', '\r\n')}`,
      'semicolons and decimal commas': stringify([HEADERS, ...ROWS], { delimiter: ';' }).replaceAll('.', ','),
      tabs: stringify([HEADERS, ...ROWS], { delimiter: '\t' }),
      'every cell quoted, and spaces between': stringify([HEADERS, ...ROWS], {
        quoted: true,
        delimiter: ' , ',
      }),
      'a title and empty rows': `"Double 11" plan; price, stock\n\n${SAMPLE.replaceAll('\n', '\n,,,\n\n')}`,
      'Chinese headers': stringify([chinese, ...ROWS]),
      'headers in capitals': stringify([
        HEADERS.map((text) => text.toUpperCase().replace(' ', '_')),
        ...ROWS,
      ]),
      'columns in reverse': stringify([HEADERS, ...ROWS].map((cells) => cells.toReversed())),
      'releases in another order': stringify([HEADERS, ROWS[1], ...ROWS.slice(2), ROWS[0]]),
      'terms given only once': SAMPLE.replace('西湖龙井 250g,19.90,59.00,200', ',,,200'),
      'no-break spaces and split accents': SAMPLE.replace(' 250g', '\u00a0250g').normalize('NFD'),
    }),
  )('is the same with %s', async (_form, file) => {
    expect(await read(file)).toEqual(await read(SAMPLE));
  });
});

it('reads another encoding only when it is named', async () => {
  const gbk = Buffer.concat(
    [`${HEADER}\na,`, [0xc1, 0xfa, 0xbe, 0xae], `,1,1,${WINDOW}`].map((part) => Buffer.from(part)),
  );
  expect((await read(gbk, 'gbk')).sales).toMatchObject([{ title: '龙井' }]);
  expect((await read(gbk)).flaws).toMatchObject([flaw(null, null, /not text in the encoding utf-8/)]);
  for (const encoding of ['gbk', 'windows-1252'])
    expect((await read(SAMPLE, encoding)).flaws).toMatchObject([flaw(null, null, /file is UTF-8/)]);
  expect((await read(`${HEADER}\na,T,1,1,${WINDOW}`, 'gbk')).flaws).toEqual([]);
  expect(await read(Buffer.from(`\ufeff${SAMPLE}`, 'utf16le'), 'utf-16le')).toEqual(await read(SAMPLE));
});

it("lets a header's time zone stand for its column", async () => {
  const { sales } = await read(`sku,title,price,qty,Start (UTC),end\na,T,1,1,${WINDOW}`);
  expect(sales).toMatchObject([
    { startsAt: new Date('2030-11-11T10:00Z'), endsAt: new Date('2030-11-11T14:00Z') },
  ]);
});

it("refuses a header's time zone that it does not know, and passes over other notes", async () => {
  const flawsOf = async (header) =>
    (await read(`sku,title,price,qty,${header},end\na,T,1,1,${WINDOW}`)).flaws;
  for (const header of ['Start (PST)', '开始时间（北京时间）', 'Start (Asia/Nowhere)', 'Start (Tokyo time)'])
    expect(await flawsOf(header)).toMatchObject([flaw(1, header, /time zone/)]);
  for (const header of ['Start (required)', 'Start (YYYY/MM/DD HH:MM)', '开始时间(必填)'])
    expect(await flawsOf(header)).toEqual([]);
});

it('names every flaw once, by the row that a spreadsheet shows', async () => {
  const { sales, flaws } = await read(
    [
      'Plan',
      HEADER,
      `good,"Two\nlines",1,1,${WINDOW}`,
      '',
      `a,,free,,${WINDOW}`,
      `b,${'x'.repeat(201)},10000000001,1000000001,${WINDOW}`,
      'c,T,1,1,2030-11-11 10:00,2030-11-11 09:00',
      `d,T,1,1,${WINDOW}`,
      `d,T,2,1,${WINDOW},2030-11-11 22:00`,
      `d,T,1,1,${WINDOW},2030-11-11 10:00`,
      `6.90123E+12,T,1,1,${WINDOW}`,
      `e,T,1,1,${WINDOW},,more`,
    ].join('\n'),
  );
  expect(sales[0]).toMatchObject({ sku: 'good', title: 'Two\nlines' });
  expect(flaws.sort((a, b) => a.row - b.row || (a.field < b.field ? -1 : 1))).toMatchObject([
    flaw(5, 'price', /"free" is not an amount/),
    flaw(5, 'quantity', /is empty/),
    flaw(5, 'title', /is empty/),
    flaw(6, 'price', /at most 10000000000.00/),
    flaw(6, 'quantity', /to 1000000000/),
    flaw(6, 'title', /200 characters/),
    flaw(7, 'end', /after startsAt/),
    flaw(9, 'price', /differs from row 8/),
    flaw(9, 'release', /before the end/),
    flaw(10, 'release', /repeats .* row 8/),
    flaw(11, 'sku', /spreadsheet has rounded/),
    flaw(12, null, /more cells than the header/),
  ]);
});

const manyReleases = Array.from(
  { length: 101 },
  (_, index) => `a,T,1,1,${WINDOW},2030-11-11 11:00:00.${index + 100}`,
);

it.each([
  ['nothing', ' \n', flaw(null, null, /empty/)],
  ['no header', 'a,b\n1,2', flaw(null, null, /header/)],
  ['no rows', HEADER, flaw(1, null, /no rows/)],
  ['a column missing', 'sku,title,price,start,end', flaw(1, 'quantity', /missing/)],
  ['a column twice', `${HEADER},售价`, flaw(1, '售价', /same as the column "price"/)],
  ['prices in fen', `${HEADER},原价(分)\na,T,1,1,${WINDOW}`, flaw(1, '原价(分)', /another unit/)],
  [
    'prices in dollars',
    `${HEADER},List price ($)\na,T,1,1,${WINDOW}`,
    flaw(1, 'List price ($)', /another unit/),
  ],
  ['a quote left open', `${HEADER}\n\na,"T,1,1,${WINDOW}`, flaw(3, null, /quotation mark/)],
  [
    'a quote that runs on',
    `${HEADER}\na,"T,1,1,${WINDOW}\nb,"U",2,2,${WINDOW}`,
    flaw(2, null, /quotation mark/),
  ],
  ['101 releases', [HEADER, ...manyReleases].join('\n'), flaw(2, 'quantity', /at most 100 releases/)],
])('refuses a sheet with %s', async (_what, file, expected) => {
  expect((await read(file)).flaws).toMatchObject([expected]);
});

it('refuses a sheet past its limit of rows', async () => {
  expect(await read(HEADER + '\n,,,,,,'.repeat(25_000))).toMatchObject({ code: 'too_large' });
});

describe('the order of day and month', () => {
  const sheetOf = (start, end) => `${HEADER}\na,T,1,1,${start} 08:00,${end} 08:00`;
  const startOf = async (...args) => (await read(...args)).sales[0].startsAt.toISOString().slice(0, 10);

  it.each([
    ['12/5/2099', '12/20/2099'],
    ['5.12.2099', '20.12.2099'],
    ['12/5/99', '12/20/99'],
  ])('of %s is settled by %s', async (start, end) => {
    expect(await startOf(sheetOf(start, end))).toBe('2099-12-05');
  });

  it('is asked for when no date shows it', async () => {
    const sheet = sheetOf('2/1/2099', '3/3/2099');
    expect((await read(sheet)).flaws).toMatchObject([flaw(2, 'start', /order of dates, dmy or mdy/)]);
    expect([await startOf(sheet, 'utf-8', 'dmy'), await startOf(sheet, 'utf-8', 'mdy')]).toEqual([
      '2099-01-02',
      '2099-02-01',
    ]);
  });

  it('must be the same in the whole file, and as it was stated', async () => {
    const mixed = sheetOf('11/13/2099', '20/12/2099');
    expect((await read(mixed)).flaws).toMatchObject([flaw(2, 'end', /order dmy, but .* read as mdy/)]);
    expect((await read(mixed, 'utf-8', 'dmy')).flaws).toMatchObject([flaw(2, 'start', /order mdy/)]);
  });
});

describe('three digits after a mark', () => {
  const rowsOf = (...pairs) =>
    [HEADER, ...pairs.map((pair, index) => `s${index},T,${pair},${WINDOW}`)].join('\n');

  it.each([
    ['19.90,"1,000"', 1_000],
    ['19.90,12.000', 12],
    ['"19,90",12.000', 12_000],
    ['20,"1,000"', 1_000],
  ])("are read by the file's other numbers in %s", async (cells, quantity) => {
    expect((await read(rowsOf(cells))).sales).toMatchObject([{ releases: [{ quantity }] }]);
  });

  it('are too many decimals where other prices have that mark for their decimals', async () => {
    expect((await read(rowsOf('19.90,1', '19.999,1'))).flaws).toMatchObject([
      flaw(3, 'price', /at most 2 decimals/),
    ]);
  });
});

it.each(['price,special_price', '售价,促销价', 'Price,Sale price'])(
  'sells at the second of %s',
  async (headers) => {
    const { sales } = await read(`sku,title,${headers},qty,start,end\na,T,59,19.90,1,${WINDOW}`);
    expect(sales).toMatchObject([{ price: 1990, listPrice: 5900 }]);
  },
);

it.each([
  ['a totals row', `${HEADER}\na,T,1,1,${WINDOW}\n合计,,1,1\nb,T,1,1,${WINDOW}`, 2, flaw(3, null, /totals/)],
  ['a last row of sums', `${HEADER}\na,T,1,1,${WINDOW}\n,,1,1`, 1, flaw(3, null, /totals/)],
  ['an end with no time', `${HEADER}\na,T,1,1,2030-11-11,2030-11-11`, 1, flaw(2, 'end', /end of that day/)],
  ['swapped prices', `${HEADER},list price\na,T,59,1,${WINDOW},,19.90`, 1, flaw(2, 'price', /swapped/)],
  [
    'sales that overlap',
    `${HEADER}\na,T,1,1,2030-11-11 21:00,2030-11-11 23:00\na,T,1,1,${WINDOW}\na,T,1,1,2030-11-11 23:00,2030-11-11 23:30`,
    3,
    flaw(2, 'start', /overlaps .* row 3/),
  ],
])('warns of %s', async (_what, file, count, warning) => {
  expect(await read(file)).toMatchObject({ flaws: [], sales: { length: count }, warnings: [warning] });
});

it('does not take a product with no times for totals', async () => {
  expect((await read(`${HEADER}\na,T,1,1,${WINDOW}\nb,Total care,1,1`)).flaws).toHaveLength(2);
});

it.each([
  ['an unrounded price', `${HEADER}\na,T,16.915,1,${WINDOW}`, /ambiguous/],
  ['a last row that is no sum', `${HEADER}\na,T,1,1,${WINDOW}\n,,,200`, /is empty/],
])('does not guess at %s', async (_what, file, message) => {
  expect((await read(file)).flaws[0].message).toMatch(message);
});

it.each([
  ['price,special_price', '59,', { price: 5900, listPrice: null }],
  ['促销价,秒杀价', '30,20', { price: 2000, listPrice: null }],
  ['售价,秒杀价,原价', '30,20,59', { price: 2000, listPrice: 5900 }],
])('chooses among the prices %s', async (headers, cells, sale) => {
  expect((await read(`sku,title,${headers},qty,start,end\na,T,${cells},1,${WINDOW}`)).sales).toMatchObject([
    sale,
  ]);
});
