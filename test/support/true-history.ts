import { appendFile, copyFile } from 'node:fs/promises';
import { TemporaryDirectory } from '../servers';
import { check } from '../../drill/checker';
import { History } from '../../drill/history';
import * as calls from '../../drill/load/calls';
import { Client } from '../../drill/load/client';
import { Probe } from '../../drill/probe';

/** A small true history, which `play` makes with the drill's own client against the real service. It returns `given`. */
export function useHistory(qiang, play) {
  const given = {};
  let directory, history;

  beforeAll(async () => {
    directory = new TemporaryDirectory();
    history = new History(directory.join('history'));
    const client = new Client({ env: qiang.env, ports: () => [Number(new URL(qiang.url).port)], history });
    Object.assign(given, await play(client, async (call) => (await client.finish(call)).body));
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
      await connection.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ');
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

  return { given, findingsAfter };
}

/**
 * A packet, a sale and what follows from them. In `given`, `intent` is a keyed
 * purchase that was cancelled, `boundIntent` a second key that was bound to it, and `refusedIntent` a refused one.
 */
export const useTrueHistory = (qiang) =>
  useHistory(qiang, async (client, bodyOf) => {
    await bodyOf(calls.deposit('ann', 5_000));
    const packet = await bodyOf(calls.send('ann', { amount: 300, count: 3 }));
    await bodyOf(calls.claim('bob', packet.id, { respondAsync: true }));
    const saleId = (await bodyOf(calls.createSale({ releases: [{ quantity: 3 }], price: 500 }))).id;
    const orderOf = async (user) => (await bodyOf(calls.buy(user, saleId))).orderId;
    const [paid, reported] = await Promise.all(['ann', 'cy'].map(orderOf));
    const intent = calls.buyOnce('bob', saleId, { respondAsync: true, poll: undefined });
    const purchase = await bodyOf(intent);
    const cancelled = purchase.orderId;
    const boundIntent = calls.buyOnce('bob', saleId);
    expect(await bodyOf(boundIntent)).toEqual(purchase);
    await bodyOf(calls.pay('ann', paid));
    await bodyOf(calls.refund(paid, { amount: 100 }));
    await bodyOf(calls.cancel('bob', cancelled));
    expect(await bodyOf(intent)).toMatchObject({ id: purchase.id, status: 'cancelled' });
    const late = await bodyOf(calls.report(cancelled, 500));
    const completed = await bodyOf(calls.completeRefund({ id: late.refundId }));
    await bodyOf(calls.failRefund(completed, completed.reference));
    await bodyOf(calls.completeRefund(completed));
    await bodyOf(calls.report(reported, 500));
    await bodyOf(calls.failRefund(await bodyOf(calls.refund(reported, { amount: 50 }))));
    await bodyOf(calls.refund(reported, { amount: 70, restockQuantity: 0 }));

    await bodyOf(calls.deposit('eve', 900));
    const withdrawal = calls.withdraw('eve', 900);
    await bodyOf(withdrawal);
    expect(await client.finish(withdrawal)).toMatchObject({ status: 200 });
    const fromEmptyWallet = calls.send('eve', { amount: 300, count: 3 });
    expect(await client.finish(fromEmptyWallet)).toMatchObject({ code: 'insufficient_funds' });
    const refusedKey = fromEmptyWallet.key;
    await new Probe(client, (sql, params) => qiang.sql(sql, params)).drainEverything();
    expect(await client.finish(calls.buy('latecomer', saleId))).toMatchObject({ code: 'sold_out' });
    const refusedIntent = calls.buyOnce('bob', saleId);
    expect(await client.finish(refusedIntent)).toMatchObject({ code: 'sold_out' });
    return { saleId, withdrawal, refusedKey, intent, purchase, boundIntent, refusedIntent };
  });
