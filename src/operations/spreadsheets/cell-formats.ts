/** How a workbook shows a cell, as far as that changes what the cell means. */
export interface CellFormat {
  showsTime: boolean;
  /** The digits that a whole number is filled up to with zeros. */
  width: number;
}

/** The formats with a time of day that a workbook names by number alone. */
const BUILT_IN_TIMES = [18, 19, 20, 21, 22, 32, 33, 34, 35, 45, 46, 47, 55, 56];
const LITERALS = /&quot;.*?&quot;|\\.|\[[^\]]*\]/g;

const tagsOf = (xml: string, name: string) =>
  xml.match(new RegExp(`<(?:\\w+:)?${name}\\b[^<>]*>`, 'g')) ?? [];
const attributeOf = (tag: string, name: string) => new RegExp(`\\s${name}="([^"]*)"`).exec(tag)?.[1];

/** From `styles.xml`, in the order of the styles' numbers. */
export function formatsOf(styles: string): CellFormat[] {
  const codes = new Map(
    tagsOf(styles, 'numFmt').map((tag) => [attributeOf(tag, 'numFmtId'), attributeOf(tag, 'formatCode')]),
  );
  const ofCells = styles.split(/<\/?(?:\w+:)?cellXfs\b/)[1] ?? '';
  return tagsOf(ofCells, 'xf').map((tag) => {
    const id = attributeOf(tag, 'numFmtId');
    const code = codes.get(id);
    if (code === undefined) return { showsTime: BUILT_IN_TIMES.includes(Number(id)), width: 0 };
    return { showsTime: /h/i.test(code.replace(LITERALS, '')), width: /^0+$/.test(code) ? code.length : 0 };
  });
}

/** A sheet in which each cell that holds a number holds the number of its style instead, as text. */
export function withStylesAsValues(sheet: string): string {
  const cell =
    /(<(?:\w+:)?c\b[^<>]*(?<!\/))>((?:<(?:\w+:)?f\b[^<>]*>(?:[^<]*<\/(?:\w+:)?f>)?|\s)*<(?:\w+:)?v>)[^<]*/g;
  return sheet.replace(cell, (whole, tag: string, beforeValue: string) => {
    if (!['n', 'd'].includes(attributeOf(tag, 't') ?? 'n')) return whole;
    return `${tag.replace(/\st="\w+"/, '')} t="str">${beforeValue}${attributeOf(tag, 's') ?? 0}`;
  });
}
