import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { useQiang } from '../support';

/** The sample as LibreOffice 7.4 saves it in each locale: as it opened it, and with that locale's formats applied. */
const SAVED = join(__dirname, 'saved-sheets');
const HEADER = ['sku', 'title', 'price', 'quantity', 'start', 'end'];
/** 2099-11-11, as a spreadsheet counts days. */
const DAY = 73_000;
const [FIVE_DIGITS, DAY_ALONE] = [2, 3];

const qiang = useQiang({ roles: ['api'] });

const send = (file, query = 'dryRun=true') =>
  qiang.admin.post(`/v1/admin/sales/imports?timeZone=Asia/Shanghai&${query}`, file, { key: null });

/** A cell is text, a number, `{ day }` for a time, `{ number, style }`, or `{ xml }` as it is. */
function workbookOf(sheets, more = {}) {
  const cellOf = (value, at) => {
    if (typeof value === 'string') return `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`;
    return (
      value.xml ??
      `<c r="${at}" s="${value.style ?? (value.day ? 1 : 0)}"><v>${value.day ?? value.number ?? value}</v></c>`
    );
  };
  const rowOf = (cells, number) =>
    `<row r="${number}">${cells.map((value, column) => cellOf(value, 'ABCDEFG'[column] + number)).join('')}</row>`;
  const each = (write) => Object.keys(sheets).map(write).join('');
  const types = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const files = {
    'xl/workbook.xml': `<workbook xmlns:r="${types}"><sheets>${each((name) => `<sheet name="${name}" r:id="${name}"/>`)}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="s" Type="${types}/styles" Target="styles.xml"/>${each((name) => `<Relationship Id="${name}" Type="${types}/worksheet" Target="worksheets/${name}.xml"/>`)}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="d&quot;th&quot; mmm yyyy"/></numFmts>
      <cellXfs>${[0, 22, 164, 165].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></styleSheet>`,
    ...more,
  };
  for (const [name, rows] of Object.entries(sheets))
    files[`xl/worksheets/${name}.xml`] =
      `<worksheet><sheetData>${rows.map((cells, index) => rowOf(cells, cells.number ?? index + 1)).join('')}</sheetData></worksheet>`;
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])), {
      level: 1,
    }),
  );
}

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
      { day: DAY + 1, style: DAY_ALONE },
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
    const formula = { xml: `<c r="A3" s="${FIVE_DIGITS}" t="n"><f>A2+1</f><v>418</v></c>` };
    const rows = [sale({ number: 417, style: FIVE_DIGITS }), sale(formula), sale(419)];
    const { body } = await send(workbookOf({ Plan: [HEADER, ...rows] }));
    expect(body.sales.map(({ sku }) => sku)).toEqual(['00417', '00418', '419']);
  });

  it('ends a sale as its own cell shows, whatever the rest of the column holds', async () => {
    const endsOf = async (...ends) => {
      const rows = ends.map((end, index) => sale(`ends-${index}`).with(5, end));
      return (await send(workbookOf({ Plan: [HEADER, ...rows] }))).body.sales.map(({ endsAt }) => endsAt);
    };
    expect(await endsOf({ day: DAY + 1 })).toEqual(['2099-11-11T16:00:00.000Z']);
    expect(await endsOf({ day: DAY + 1, style: DAY_ALONE }, { day: DAY + 0.75 })).toEqual([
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

  it('does not take an error in a cell for an empty one', async () => {
    const row = [...sale('a'), { xml: '<c r="G2" t="e"><v>#N/A</v></c>' }];
    expect(await errorsOf(workbookOf({ Plan: [[...HEADER, 'limit'], row] }))).toEqual([
      [2, expect.stringContaining('"#N/A" is not')],
    ]);
  });

  it('warns of an end at midnight among ends that have a time', async () => {
    const { body } = await send(
      workbookOf({ Plan: [HEADER, sale('a'), sale('b').with(5, { day: DAY + 1 })] }),
    );
    expect(body.warnings).toMatchObject([{ row: 3, message: expect.stringContaining('as that day begins') }]);
  });

  const farRow = (number, cell) =>
    Object.assign([{ xml: `<c r="${cell}${number}"><v>1</v></c>` }], { number });
  it.each([
    ['has too many rows', () => workbookOf({ Plan: [HEADER, sale('a'), farRow(25_001, 'C')] })],
    [
      'unpacks to too many bytes',
      () => workbookOf({ Plan: [HEADER] }, { 'xl/large.xml': ' '.repeat(65 << 20) }),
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
