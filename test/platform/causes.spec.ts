import { readdirSync, readFileSync } from 'node:fs';
import { CAUSES } from '../../web/common/zh/causes';

/** The API puts these together from parts. */
const COMPOSED = /^The (order is free|dispute is|refund was already paid)/;

it('has Chinese only for causes that the API still words that way', () => {
  const source = readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.ts') && !path.startsWith('client'))
    .map((path) => readFileSync(`src/${path}`, 'utf8'))
    .join('\n');
  const isSaid = (cause) =>
    cause
      .replace(/^must be /, '')
      .split(/\{\w+\}/)
      .every((part) => source.includes(part));
  expect(Object.keys(CAUSES).filter((cause) => !COMPOSED.test(cause) && !isSaid(cause))).toEqual([]);
});
