import { parse } from 'csv-parse/sync';
import { rush } from '../support';
import { refused } from '../support/steps';

/** They were the gates' bookkeeping, which a user's download need not have. */
const GATE_TABLES = ['stock_moves', 'quota_moves', 'direct_claims'];

/** The status and the body, without what moves with the clock. A CSV file is given as its rows. */
export function lasting({ status, headers, text }) {
  if (/csv/.test(headers['content-type'])) return { status, body: parse(text, { bom: true, columns: true }) };
  const body = JSON.parse(text, (key, value) =>
    ['serverTime', 'seconds'].includes(key) ? undefined : value,
  );
  return { status, body };
}

/** What this build must answer where a release gave `answer`. Each difference that is allowed is named here. */
export function comparable(path, { status, body }) {
  // A refusal's wording and the form of a new cursor are free to change.
  if (status >= 400) return { status, ...refused(body.code) };
  if (body.nextCursor) return { status, body: { ...body, nextCursor: expect.any(String) } };
  // The host's side of a transfer has lost its copy of the reference, which an erasure could not find.
  if (path.endsWith('/exports/ledger'))
    return { status, body: body.map((row) => (row.account === 'host' ? { ...row, reference: '' } : row)) };
  // The entries that the release left are settled at the start, so they are never a backlog, nor pending.
  if (path === '/v1/admin/activity') return { status };
  if (/\/(claims\/me|purchases|taps)\b/.test(path)) {
    if (body.status === 'pending') return {};
    if (body.items)
      return { status, body: { ...body, items: body.items.filter((item) => item.status !== 'pending') } };
  }
  // A user's download shows rows as they are stored, so their columns may change but not their number.
  if (path.endsWith('/data')) {
    const tables = Object.entries(body.records).filter(([table]) => !GATE_TABLES.includes(table));
    return {
      status,
      body: { records: Object.fromEntries(tables.map(([table, rows]) => [table, rows.map(() => ({}))])) },
    };
  }
  return { status, body };
}

export const withQuery = (path, query) =>
  `${path}${path.includes('?') ? '&' : '?'}${new URLSearchParams(query)}`;

/**
 * What every read route answers about everything stored: each `{ client, path, answer }`.
 * A list of several items also has `rest`, the items after `cursor`, which is from its middle.
 */
export async function recordReads(qiang, { users, reads: more = [] }) {
  const reads = [...(await readsOf(qiang, users)), ...more];
  return rush(reads.length, (index) => record(reads[index]), { concurrency: 8 });
}

async function record({ client, path }) {
  const answer = lasting(await client.get(path));
  if (!(answer.body.items?.length > 1)) return { client, path, answer };
  const limit = Math.floor(answer.body.items.length / 2);
  const { nextCursor: cursor } = (await client.get(withQuery(path, { limit }))).body;
  const rest = lasting(await client.get(withQuery(path, { cursor }))).body.items;
  return { client, path, answer, cursor, rest };
}

async function readsOf(qiang, users) {
  const { admin, anonymous } = qiang;
  const [packets, sales, orders, refunds] = await Promise.all(
    ['packets', 'sales', 'orders', 'refunds'].map((name) => admin.list(`/v1/admin/${name}`)),
  );
  const reads = [];
  const read = (client, ...paths) => reads.push(...paths.map((path) => ({ client, path })));
  const readAsAdmin = (...paths) => read(admin, ...paths.map((path) => `/v1/admin/${path}`));
  const valuesOf = (items, field) => new Set(items.map((item) => item[field]));

  read(anonymous, '/health/live', '/health/ready', '/v1/sales');
  readAsAdmin('me', 'audit', 'activity', 'actions', 'blocklist', 'reconciliations');
  readAsAdmin('packets', 'sales', 'orders', 'refunds', 'payments', 'payments?provider=stripe');
  readAsAdmin(...['orders', 'payments', 'refunds', 'ledger'].map((report) => `exports/${report}`));

  const middle = orders[Math.floor(orders.length / 2)].createdAt;
  for (const list of ['orders', 'payments', 'refunds', 'actions'])
    readAsAdmin(`${list}?from=${middle}`, `${list}?to=${middle}`);
  for (const [list, items] of Object.entries({ sales, orders, refunds }))
    for (const status of valuesOf(items, 'status')) readAsAdmin(`${list}?status=${status}`);

  for (const { id } of refunds) readAsAdmin(`refunds/${id}`);
  for (const { id } of packets)
    readAsAdmin(`packets/${id}`, `packets/${id}/claims`, `refunds?packetId=${id}`);
  for (const { id, sku } of sales) {
    read(anonymous, `/v1/sales/${id}`);
    readAsAdmin(`sales/${id}`, withQuery('sales', { sku }), `actions?target=${id}`, `orders?saleId=${id}`);
    for (const status of valuesOf(orders, 'status')) readAsAdmin(`orders?saleId=${id}&status=${status}`);
  }
  for (const { id, userId } of orders) {
    read(qiang.user(userId), `/v1/orders/${id}`);
    readAsAdmin(`orders/${id}`, `payments?orderId=${id}`, `refunds?orderId=${id}`);
  }

  for (const user of users) {
    const wallet = `wallets/${encodeURIComponent(user.id)}`;
    readAsAdmin(wallet, `${wallet}/entries`, withQuery('orders', { userId: user.id }));
    read(user, '/v1/wallet', '/v1/wallet/entries', '/v1/packets', '/v1/claims', '/v1/orders', '/v1/refunds');
    for (const { id } of packets)
      read(user, `/v1/packets/${id}`, `/v1/packets/${id}/claims`, `/v1/packets/${id}/claims/me`);
    for (const { id } of sales) {
      const path = `/v1/sales/${id}/purchases`;
      const purchases = (await user.get(path)).body.items ?? [];
      read(user, path, ...purchases.map((purchase) => `${path}/${purchase.id}`));
    }
  }
  return reads;
}
