import { readdirSync, readFileSync } from 'node:fs';
import { EN } from '../../web/elements/texts/en';
import { ZH } from '../../web/elements/texts/zh';

const read = (path) => readFileSync(path, 'utf8');
const blanksOf = (text) => text.match(/\{\w+\}/g)?.sort() ?? [];

/** The elements solve a challenge unasked. Only a fault causes the others, so a shopper is told `failed`. */
const FAULTS = [
  ...['validation_failed', 'too_large', 'idempotency_key_required', 'idempotency_key_reused'],
  ...['internal_error', 'forbidden', 'challenge_required'],
];

describe('the elements', () => {
  it('have a sentence for each refusal that a user can get', () => {
    const codes = Object.values(JSON.parse(read('openapi.json')).paths)
      .flatMap((methods) => Object.values(methods))
      .filter(({ security }) => security[0]?.user)
      .flatMap(({ responses }) => Object.values(responses))
      .flatMap(({ content }) => Object.keys(content?.['application/problem+json']?.examples ?? {}));
    expect(codes).toContain('sold_out');
    expect([...new Set(codes)].filter((code) => !EN[code] && !FAULTS.includes(code))).toEqual([]);
  });

  it('keep the blanks of each text in Chinese', () => {
    for (const [name, english] of Object.entries(EN))
      expect([name, blanksOf(ZH[name])]).toEqual([name, blanksOf(english)]);
  });

  it('have each variable, part and event in their reference', () => {
    const source = readdirSync('web/elements', { recursive: true })
      .filter((path) => /\.(css|tsx?)$/.test(path))
      .map((path) => read(`web/elements/${path}`))
      .join('');
    const parts = [...source.matchAll(/ part="([^"]+)"/g)].flatMap(([, names]) => names.split(' '));
    const names = [...source.match(/--qiang-[\w-]+|(?<=')qiang-[\w-]+/g), ...parts];
    const reference = read('docs/reference/elements.md');
    expect([...new Set(names)].filter((name) => !RegExp(`\`<?${name}>?\``).test(reference))).toEqual([]);
  });
});
