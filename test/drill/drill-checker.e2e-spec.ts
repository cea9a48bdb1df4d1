import { countChanges } from '../../drill/changes';
import { useQiang } from '../support';
import { useTrueHistory } from '../support/true-history';

const qiang = useQiang();
const { given, findingsAfter } = useTrueHistory(qiang);

const saying = (text) => expect.stringContaining(text);

const extraOrder = (userId, status, key) => `
  INSERT INTO orders (id, saleId, purchaseId, userId, sku, quantity, unitPrice, status, payBy, refundedAmount,
    restockedQuantity, createdAt, metadata)
  SELECT 'extra0', saleId, 'extra1', '${userId}', sku, 1, unitPrice, '${status}', payBy, 0, 0, createdAt,
    ${key ? `'{"intent":"${key}"}'` : 'NULL'}
  FROM orders WHERE userId = 'cy'`;

it('counts the requests that changed something, and no repeat, poll or refusal', async () => {
  expect(Object.fromEntries(await countChanges((sql) => qiang.sql(sql)))).toEqual({
    claims: 3,
    orders: 4,
    payments: 3,
    checkouts: 0,
    cancels: 1,
    refunds: 3,
    'refund reports': 4,
    restocks: 0,
    taps: 0,
    'tickets and places': 0,
    transfers: 3,
    packets: 1,
    sales: 1,
    closes: 0,
  });
});

describe("the drill's checker", () => {
  it('finds nothing wrong with a true history', async () => {
    expect(await findingsAfter([])).toEqual({});
  });

  it("finds a user who held more than a promotion's limit", async () => {
    const findings = await findingsAfter([
      `INSERT INTO promotions (id, title, perUserLimit, limitPer, slots, earlySeconds, createdAt)
       VALUES ('promo0', 'Drop', 1, 'promotion', '[]', 0, NOW())`,
      `UPDATE sales SET promotionId = 'promo0'`,
      `UPDATE orders SET userId = 'ann' WHERE userId = 'cy'`,
    ]);
    expect(findings.G1).toContain('ann held 1 units past the limit of promotion promo0');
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
      `UPDATE ledger_entries SET amount = amount - 1 WHERE account = 'host' LIMIT 1`,
      { G2: saying('the ledger sums to -1') },
    ],
    ['an unsold unit', 'UPDATE releases SET quantity = 4', { G5: saying('has 1 free units') }],
    ['a dropped payment', `DELETE FROM payments WHERE outcome = 'late'`, { G6: saying('was dropped') }],
    [
      'a late payment that was kept',
      `DELETE FROM refunds WHERE cause = 'late'`,
      { G6: saying('not refunded') },
    ],
    [
      'a paid unit that is not counted as sold',
      'DELETE FROM paid_units',
      { G1: saying('counts 0 units as sold, and its paid orders hold 2') },
    ],
    [
      'a lost withdrawal',
      `DELETE FROM ledger_entries WHERE kind = 'withdrawal'`,
      { G2: saying('eve should hold 900, holds 0'), G3: saying('lacks a confirmed withdraw') },
    ],
    [
      'a withdrawal that took effect twice',
      `UPDATE ledger_entries SET kind = 'withdrawal', reference = (
         SELECT reference FROM (SELECT MAX(reference) AS reference FROM ledger_entries WHERE kind = 'withdrawal') w)
       WHERE holder = 'eve'`,
      { G4: expect.stringMatching(/the withdraw with key \S+ exists 2 times/) },
    ],
    [
      'a balance other than the one that was confirmed',
      `UPDATE ledger_entries SET balanceAfter = 1 WHERE holder = 'eve' AND kind = 'withdrawal'`,
      { G3: saying('lacks a confirmed withdraw') },
    ],
    [
      'a deposit that went to another wallet',
      [
        `INSERT INTO ledger_entries (id, account, holder, number, amount, balanceAfter, kind, reference, createdAt)
         SELECT CONCAT(id, 'x'), account, 'dee', number, amount, balanceAfter, kind, reference, createdAt
         FROM ledger_entries WHERE holder = 'eve' AND kind = 'deposit'`,
        `DELETE FROM ledger_entries WHERE holder = 'eve' AND kind = 'deposit'`,
        `UPDATE ledger_entries SET id = LEFT(id, 31) WHERE LENGTH(id) = 32`,
      ],
      { G3: saying('lacks a confirmed deposit') },
    ],
    [
      'a packet of another sender',
      `UPDATE packets SET senderId = 'eve'`,
      { G3: saying('lacks a confirmed send') },
    ],
    [
      'a refund of another order',
      `UPDATE refunds SET orderId = 'other0' WHERE amount = 70`,
      { G3: saying('lacks a confirmed refund') },
    ],
    [
      'a restock other than the one that was confirmed',
      `UPDATE refunds SET restockQuantity = 1 WHERE amount = 70`,
      { G3: saying('lacks a confirmed refund') },
    ],
    [
      'a restock that no refund asked for',
      `UPDATE orders SET restockedQuantity = 1 WHERE userId = 'ann'`,
      { G4: saying('gave back 1 units, and the host asked for 0') },
    ],
    [
      'a restock that nobody asked for',
      `INSERT INTO restocks SELECT saleId, 'extra0', id, 1, createdAt FROM orders WHERE userId = 'ann'`,
      { G4: expect.stringMatching(/the restock with key .* no request can have made it/) },
    ],
    [
      'a lost completion of a refund',
      'DELETE FROM refund_steps WHERE number = 3',
      { G3: saying('lacks a confirmed completion') },
    ],
    [
      'a lost failure, which leaves a refund paid twice',
      'DELETE FROM refund_steps WHERE number = 2',
      { G3: saying('lacks a confirmed failure'), G4: saying('was completed while') },
    ],
    [
      'a repeated completion that undid a failure',
      `UPDATE refund_steps s JOIN refund_steps first ON first.refundId = s.refundId AND first.number = 1
       SET s.reference = first.reference WHERE s.number = 3`,
      { G4: saying('took a repeat for a new step') },
    ],
    [
      'a refund whose status is not that of its last step',
      `UPDATE refunds SET status = 'completed', reference = 'other' WHERE amount = 70`,
      { G4: saying('is completed, and its steps leave it pending') },
    ],
    [
      'a refund that nobody failed',
      `UPDATE refund_steps SET note = 'other' WHERE number = 2`,
      { G4: saying('was failed unasked') },
    ],
  ])('finds %s', async (_name, statement, findings) => {
    expect(await findingsAfter([statement].flat())).toMatchObject(findings);
  });

  it('finds a punctual payer who was refunded though there were units for everyone', async () => {
    const changes = [
      `UPDATE orders SET status = 'expired' WHERE userId = 'bob'`,
      'UPDATE releases SET quantity = 4',
    ];
    expect(await findingsAfter(changes)).toMatchObject({ G6: saying('was made in time') });
  });

  it('finds a win that only the history knows of', async () => {
    const body = {
      id: 'purchase0',
      saleId: given.saleId,
      quantity: 1,
      status: 'awaiting_payment',
      orderId: 'order0',
    };
    const win = { op: 'buy', user: 'dee', subject: given.saleId, status: 201, body };
    expect(await findingsAfter([], [win])).toEqual({ G3: saying('order0') });
  });

  it('finds a packet that was refused for an empty wallet', async () => {
    expect(await findingsAfter([`UPDATE packets SET greeting = '${given.refusedKey}'`])).toMatchObject({
      G4: saying(`the send with key ${given.refusedKey} exists, though no request can have made it`),
    });
  });

  it('finds a repeat that was refused after its key was confirmed', async () => {
    const repeat = { ...given.withdrawal, sentAt: Date.now(), status: 409, code: 'insufficient_funds' };
    expect(await findingsAfter([], [repeat])).toEqual({ G4: saying('was refused as insufficient_funds') });
  });

  it("finds a winner's claim that was refused", async () => {
    const [{ packetId, userId }] = await qiang.sql('SELECT packetId, userId FROM claims LIMIT 1');
    const repeat = {
      op: 'claim',
      subject: packetId,
      user: userId,
      sentAt: Date.now(),
      status: 409,
      code: 'sold_out',
    };
    expect(await findingsAfter([], [repeat])).toEqual({ G4: saying(`${userId} was refused as sold_out`) });
  });

  describe('of keyed purchases', () => {
    const repeat = (answer) => ({
      ...given.intent,
      sentAt: Date.now() + 1,
      answeredAt: Date.now() + 2,
      ...answer,
    });
    const asItIsNow = () => repeat({ status: 200, body: { ...given.purchase, status: 'cancelled' } });

    it('finds two orders from one intent, however many of its requests went unanswered', async () => {
      const unanswered = [repeat({ status: 0 }), repeat({ status: 503 })];
      expect(await findingsAfter([extraOrder('bob', 'expired', given.intent.key)], unanswered)).toMatchObject(
        {
          G4: saying(`the buy with key ${given.intent.key} exists 2 times`),
        },
      );
    });

    it('finds an order from a key that was bound to another purchase', async () => {
      const unanswered = { ...given.boundIntent, status: 0 };
      expect(
        await findingsAfter([extraOrder('bob', 'expired', given.boundIntent.key)], [unanswered]),
      ).toMatchObject({
        G4: saying(
          `the key ${given.boundIntent.key} stands for the purchases ${given.purchase.id} and extra1`,
        ),
      });
    });

    it('finds an order from a key that was only refused', async () => {
      expect(await findingsAfter([extraOrder('bob', 'expired', given.refusedIntent.key)])).toMatchObject({
        G4: saying(`the buy with key ${given.refusedIntent.key} exists, though no request can have made it`),
      });
    });

    it('finds answers to one key that name two purchases', async () => {
      const other = repeat({ status: 200, body: { ...given.purchase, id: 'other0', status: 'cancelled' } });
      expect(await findingsAfter([], [other])).toMatchObject({
        G4: saying(`${given.purchase.id} and other0`),
      });
    });

    it('lets a 202 end rejected, and finds its key if that is not free again', async () => {
      const body = { id: 'other0', status: 'pending' };
      const rejected = { status: 200, body: { ...body, status: 'rejected' } };
      const ending = [
        { ...given.refusedIntent, status: 202, body },
        { ...given.refusedIntent.poll({ saleId: given.saleId, id: body.id }), ...rejected },
      ];
      expect(await findingsAfter([], ending)).toEqual({});
      expect(await findingsAfter([], [...ending, { ...given.refusedIntent, ...rejected }])).toEqual({
        G4: saying('is bound to a purchase that has no order'),
      });
    });

    it('finds a key that was refused as reused with its own body', async () => {
      const refusal = { ...given.refusedIntent, status: 422, code: 'idempotency_key_reused' };
      expect(await findingsAfter([], [refusal])).toEqual({ G4: saying('was refused as reused') });
    });

    it('finds a repeat that was refused, even if only once', async () => {
      const refusal = repeat({ status: 409, code: 'sold_out' });
      expect(await findingsAfter([], [refusal, asItIsNow()])).toEqual({
        G4: saying('was refused as sold_out'),
      });
    });

    it('finds a repeat that shows the purchase as it was, and not as it is', async () => {
      expect(await findingsAfter([], [repeat({ status: 200, body: given.purchase })])).toEqual({
        G4: saying('was shown as open after it had ended'),
      });
    });
  });

  it('finds a request left pending, and a recovery past the bound', async () => {
    const pending = { op: 'buy', user: 'dee', subject: given.saleId, status: 202, body: { id: 'purchase0' } };
    const slow = { op: 'recovery', round: 1, ms: 15_001, recovered: true, slowest: 'all was well' };
    expect(await findingsAfter([], [pending])).toEqual({ G5: saying('last heard of as pending') });
    expect(await findingsAfter([], [slow])).toEqual({ G5: saying('15001 ms') });
  });
});
