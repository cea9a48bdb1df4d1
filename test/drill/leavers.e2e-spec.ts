import { Leavers } from '../../drill/load/leavers';
import * as calls from '../../drill/load/calls';
import { useQiang } from '../support';
import { useHistory } from '../support/true-history';

const qiang = useQiang();

const { given, findingsAfter } = useHistory(qiang, async (client, bodyOf) => {
  await new Leavers({ client, market: { create: bodyOf } }).buyAndLeave();
  const sale = await bodyOf(calls.createSale({ releases: [{ quantity: 1 }] }));
  const delivery = { options: [{ code: 'post', title: 'Post', fee: 300 }], needsApproval: true };
  const shipped = await bodyOf(calls.createSale({ releases: [{ quantity: 1 }], delivery }));
  const { orderId } = await bodyOf(calls.buy('bob', shipped.id));
  await bodyOf(calls.chooseDelivery('bob', orderId, 'post', 'Home'));
  await bodyOf(calls.report(orderId, (await bodyOf(calls.approve(orderId, 1))).total));
  return { stayer: (await bodyOf(calls.buy('ann', sale.id))).orderId, delivered: orderId };
});

it('finds nothing wrong with a true erasure', async () => {
  expect(await qiang.sql(`SELECT id FROM orders WHERE userId LIKE 'erased-%'`)).toHaveLength(1);
  expect(await findingsAfter([])).toEqual({});
});

it.each([
  ...['metadata', 'address'].map((column) => [
    `the ${column} that stayed`,
    () => `UPDATE orders SET ${column} = JSON_OBJECT('name', CONCAT('leaver-', saleId))`,
    'is still named',
  ]),
  [
    'an event that stayed',
    () => `UPDATE events SET payload = (SELECT CONCAT('leaver-', MIN(id)) FROM sales)`,
    'is still named',
  ],
  [
    'a refusal that was written late',
    () =>
      `INSERT INTO attempts SELECT CONCAT('leaver-', id), id, 'late', id, 'sale', 1, NOW(), NOW() FROM sales`,
    'is still named',
  ],
  [
    'somebody else erased',
    () => `UPDATE orders SET userId = 'erased-0' WHERE id = '${given.stayer}'`,
    'nobody asked',
  ],
  ['a sum that moved', () => `UPDATE orders SET adjustment = 1`, 'reported 1 orders and 499'],
])('finds %s', async (_, tampering, finding) => {
  expect((await findingsAfter([tampering()])).G9).toContain(finding);
});

it.each([
  ['a fee that was not paid', 'deliveryOption = NULL', 'with the delivery null'],
  ['an approval of an earlier address', 'deliveryVersion = 2', 'without an approval'],
  ['an address that was lost', 'address = NULL', 'has lost version 1'],
])('finds %s', async (_, change, finding) => {
  const findings = await findingsAfter([`UPDATE orders SET ${change} WHERE id = '${given.delivered}'`]);
  expect(findings.G6).toContain(finding);
});
