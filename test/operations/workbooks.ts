import { strToU8, zipSync } from 'fflate';

const TYPES = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const FORMATS = { plain: 0, time: 22, fiveDigits: 164, dayAlone: 165, percent: 9, clock: 20 };

/** A cell is text, a number, `null`, `{ day }` for a time, `{ number, style }`, or `{ xml }` as it is. */
function cellOf(value, place) {
  if (value === null) return `<c${place}/>`;
  if (typeof value === 'string') return `<c${place} t="inlineStr"><is><t>${value}</t></is></c>`;
  const style = Object.keys(FORMATS).indexOf(value.style ?? (value.day ? 'time' : 'plain'));
  return value.xml ?? `<c${place} s="${style}"><v>${value.day ?? value.number ?? value}</v></c>`;
}

/** A row is its cells, or `{ cells, number, attributes }`. */
function sheetOf({ rows, columns = '', merges = [], bare = false }) {
  const rowOf = (row, index) => {
    const { cells = row, number = index + 1, attributes = '' } = row;
    const place = (letter) => (bare ? '' : ` r="${letter}${number}"`);
    return `<row${place('')} ${attributes}>${cells.map((value, column) => cellOf(value, place('ABCDEFGHIJ'[column]))).join('')}</row>`;
  };
  const merged = merges.map((range) => `<mergeCell ref="${range}"/>`).join('');
  return `<worksheet><cols>${columns}</cols><sheetData>${rows.map(rowOf).join('')}</sheetData><mergeCells>${merged}</mergeCells></worksheet>`;
}

/** A tab is its rows, or `{ rows, columns, merges, state }`, with `bare` for no references, or `{ chart: true }`. */
export function workbookOf(tabs, { properties = '', parts = {} } = {}) {
  const each = (write) =>
    Object.entries(tabs)
      .map(([name, tab]) => write(name, tab))
      .join('');
  const kindOf = (tab) => (tab.chart ? 'chartsheet' : 'worksheet');
  const relation = (id, type, target) =>
    `<Relationship Id="${id}" Type="${TYPES}/${type}" Target="${target}"/>`;
  const files = {
    '[Content_Types].xml': '<Types/>',
    '_rels/.rels': `<Relationships>${relation('w', 'officeDocument', 'xl/workbook.xml')}</Relationships>`,
    'xl/workbook.xml': `<workbook xmlns:r="${TYPES}"><workbookPr ${properties}/><sheets>
      ${each((name, { state = 'visible' }) => `<sheet name="${name}" state="${state}" r:id="${name}"/>`)}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${relation('s', 'styles', 'styles.xml')}${relation('t', 'sharedStrings', 'strings.xml')}
      ${each((name, tab) => relation(name, kindOf(tab), `${kindOf(tab)}s/${name}.xml`))}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="d&quot;th&quot; mmm yyyy"/></numFmts>
      <cellXfs>${Object.values(FORMATS)
        .map((id) => `<xf numFmtId="${id}"/>`)
        .join('')}</cellXfs></styleSheet>`,
  };
  for (const [name, tab] of Object.entries(tabs))
    files[`xl/${kindOf(tab)}s/${name}.xml`] = tab.chart
      ? '<chartsheet/>'
      : sheetOf(tab.rows ? tab : { rows: tab });
  const entries = Object.entries({ ...files, ...parts }).map(([path, text]) => [path, strToU8(text)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { level: 1 }));
}
