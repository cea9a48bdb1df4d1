import { appendFile, copyFile } from 'node:fs/promises';
import { TemporaryDirectory } from '../dist/src/cli/local';
import { check } from '../drill/checker';
import { History } from '../drill/history';
import * as calls from '../drill/load/calls';
import { Client } from '../drill/load/client';
import { Probe } from '../drill/probe';
import { useQiang } from './support';

const qiang = useQiang();
let directory, history, saleId;

/** A small true history, made by the drill's own client against the real service. */
beforeAll(async () => {
  directory = new TemporaryDirectory();
  history = new History(directory.join('history'));
  const client = new Client({ env: qiang.env, ports: () => [Number(new URL(qiang.url).port)], history });
  const bodyOf = async (call) => (await client.finish(call)).body;

  await bodyOf(calls.deposit('ann', 5_000));
  const packet = await bodyOf(calls.send('ann', { amount: 300, count: 3 }));
  await bodyOf(calls.claim('bob', packet.id, { respondAsync: true }));
  saleId = (await bodyOf(calls.createSale({ releases: [{ quantity: 3 }], price: 500 }))).id;
  const orderOf = async (user) => (await bodyOf(calls.buy(user, saleId))).orderId;
  const [paid, cancelled, reported] = await Promise.all(['ann', 'bob', 'cy'].map(orderOf));
  await bodyOf(calls.pay('ann', paid));
  await bodyOf(calls.refund(paid, { amount: 100 }));
  await bodyOf(calls.cancel('bob', cancelled));
  await bodyOf(calls.report(cancelled, 500));
  await bodyOf(calls.report(reported, 500));
  await new Probe(client, (sql, params) => qiang.sql(sql, params)).drainEverything();
  expect(await client.finish(calls.buy('latecomer', saleId))).toMatchObject({ code: 'sold_out' });
  client.close();
  await history.close();
});

afterAll(() => directory.remove());

/** The findings by guarantee, after changes to the database that are rolled back, and additions to the history. */
async function findingsAfter(statements, records = []) {
  const path = directory.join('tampered');
  await copyFile(history.path, path);
  await appendFile(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  const connection = await qiang.pool.getConnection();
  try {
    await connection.beginTransaction();
    for (const statement of statements) await connection.query(statement);
    const verdicts = await check(path, async (sql) => (await connection.query(sql))[0]);
    const violated = verdicts.filter(({ violations }) => violations > 0);
    return Object.fromEntries(violated.map(({ name, examples }) => [name, examples.join('\n')]));
  } finally {
    await connection.rollback();
    connection.release();
  }
}

const saying = (text) => expect.stringContaining(text);

const extraOrder = (userId, status) => `
  INSERT INTO orders (id, saleId, purchaseId, userId, sku, quantity, unitPrice, status, payBy, refundedAmount,
    restockedQuantity, createdAt)
  SELECT 'extra0', saleId, 'extra1', '${userId}', sku, 1, unitPrice, '${status}', payBy, 0, 0, createdAt
  FROM orders WHERE userId = 'cy'`;

describe("the drill's checker", () => {
  it('finds nothing wrong with a true history', async () => {
    expect(await findingsAfter([])).toEqual({});
  });

  it.each([
    ['a lost claim', `DELETE FROM claims WHERE userId = 'bob'`, { G3: saying('lacks a confirmed claim') }],
    ['a lost order', `DELETE FROM orders WHERE userId = 'bob'`, { G3: saying('lacks a confirmed purchase') }],
    [
      'a share other than the one that was confirmed',
      `UPDATE claims SET amount = amount + 1 WHERE userId = 'bob'`,
      { G1: saying('paid out 301 of 300'), G3: saying('lacks a confirmed claim') },
    ],
    [
      'an extra order for a user who was refused',
      extraOrder('latecomer', 'awaiting_payment'),
      { G1: saying('oversold by 1'), G4: saying('latecomer has 1 orders') },
    ],
    ['two orders from one request', extraOrder('cy', 'expired'), { G4: saying('cy has 2 orders') }],
    [
      'an oversell that an expiry has since hidden',
      `UPDATE orders SET status = 'expired' WHERE userId = 'bob'`,
      { G1: saying('oversold by 1') },
    ],
    [
      'a cent missing from a wallet',
      `UPDATE wallets SET balance = balance - 1 WHERE userId = 'ann'`,
      { G2: saying('ann should hold 4300, holds 4299') },
    ],
    [
      'a cent missing from the ledger',
      `UPDATE ledger_entries SET amount = amount - 1 WHERE account = 'host'`,
      { G2: saying('the ledger sums to -1') },
    ],
    ['an unsold unit', 'UPDATE releases SET quantity = 4', { G5: saying('has 1 free units') }],
    ['a dropped payment', `DELETE FROM payments WHERE outcome = 'late'`, { G6: saying('was dropped') }],
    [
      'a late payment that was kept',
      `DELETE FROM refunds WHERE cause = 'late'`,
      { G6: saying('not refunded') },
    ],
  ])('finds %s', async (_name, statement, findings) => {
    expect(await findingsAfter([statement])).toMatchObject(findings);
  });

  it('finds a win that only the history knows of', async () => {
    const body = { id: 'purchase0', saleId, quantity: 1, status: 'awaiting_payment', orderId: 'order0' };
    const win = { op: 'buy', user: 'dee', subject: saleId, status: 201, body };
    expect(await findingsAfter([], [win])).toEqual({ G3: saying('order0') });
  });

  it('finds a request left pending, and a recovery past the bound', async () => {
    const pending = { op: 'buy', user: 'dee', subject: saleId, status: 202, body: { id: 'purchase0' } };
    const slow = { op: 'recovery', round: 1, ms: 15_001, recovered: true, slowest: 'all was well' };
    expect(await findingsAfter([], [pending])).toEqual({ G5: saying('last heard of as pending') });
    expect(await findingsAfter([], [slow])).toEqual({ G5: saying('15001 ms') });
  });
});
