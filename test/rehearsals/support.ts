import { readFileSync } from 'node:fs';
import { signRehearsalToken } from '../../dist/src/access/tokens/rehearsal-tokens';

const LISTS = ['sales', 'orders', 'payments', 'refunds', 'reconciliations', 'audit', 'audit?scope=everyday'];
const EXPORTS = ['orders', 'payments', 'refunds', 'ledger'];

/** What the public and operators can list, export and audit. */
export async function booksOf(admin) {
  const paths = [
    '/v1/sales',
    '/v1/admin/events',
    ...LISTS.map((list) => `/v1/admin/${list}`),
    ...EXPORTS.map((name) => `/v1/admin/exports/${name}`),
  ];
  const books = {};
  for (const path of paths) {
    const { status, text } = await admin.get(path);
    expect([path, status]).toEqual([path, 200]);
    books[path] = text.replace(/"serverTime":"[^"]+"/g, '');
  }
  return books;
}

export const tokenOf = ({ id, key, expiresAt }, person) =>
  signRehearsalToken({ id, key, expiresAtMs: Date.parse(expiresAt) }, person);

/** The page that a run of the command says it wrote. */
export function pageOf({ stdout, stderr }) {
  const path = /\S+\.html/.exec(stdout)?.[0];
  if (!path) throw new Error(`It wrote no page:\n${stdout}${stderr}`);
  const html = readFileSync(path, 'utf8');
  return { path, html, headline: /<h1>(.*)<\/h1>/.exec(html)[1].replaceAll('&#39;', "'") };
}
