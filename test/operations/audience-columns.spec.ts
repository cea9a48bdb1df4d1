import { Planner } from '../../src/operations/spreadsheets/plan';
import { readSheet } from '../../src/operations/spreadsheets/sheet';
import { salePlanView } from '../../src/operations/spreadsheets/spreadsheets.view';
import { Currency } from '../../src/platform/currency';
import { zoneNamed } from '../../src/platform/time-zones';

async function read(headers, cells) {
  const csv = `sku,title,price,quantity,start,end,${headers}\na,T,1,1,2030-11-11 10:00,2030-11-11 22:00,${cells}`;
  const sheet = await readSheet(Buffer.from(csv), 'utf-8');
  const stated = { zone: zoneNamed('UTC') };
  const { sales, flaws } = await new Planner(sheet, new Currency('CNY'), stated, new Date(0)).plan();
  return { sales: sales.map(({ stock }) => salePlanView(stock)), flaws, skipped: sheet.skipped };
}

const early = (seconds) => ({ earlyAccess: { group: 'gold', seconds } });
const raffle = { raffle: { closesAt: new Date('2030-11-11T20:00Z') }, strategy: 'database' };

it.each([
  ['group', 'gold', { group: 'gold' }],
  ['会员等级', '1', { group: '1' }],
  ['适用人群', '不限', { group: null }],
  ['Members only', 'gold', { group: 'gold' }],
  ['Members only', 'no', { group: null }],
  ['是否会员专享,用户组', '是,gold', { group: 'gold' }],
  ['Early access group,Early access', 'gold,30 min', early(1800)],
  ['Early access group,Early access (hours)', 'gold,1.5', early(5400)],
  ['early_access_group,early_access_seconds', 'gold,90', early(90)],
  ['提前购人群,提前购(分钟)', 'gold,10', early(600)],
  ['提前购人群,提前购时间', 'gold,2030-11-11 09:00', early(3600)],
  ['Early access group,Early access', ',0', { earlyAccess: null }],
  ['Raffle closes', '2030-11-11 20:00', raffle],
  ['Raffle', '2030-11-11 20:00', raffle],
  ['抽签,报名截止时间', '是,2030-11-11 20:00', raffle],
  ['Raffle,Waitlist', 'no,yes', { raffle: null, waitingList: true }],
  ['候补', '是', { waitingList: true }],
])('reads %s as %s', async (headers, cells, terms) => {
  expect(await read(headers, cells)).toMatchObject({ flaws: [], skipped: [], sales: [terms] });
});

it.each([
  ['Members only', 'yes', 'Members only', 'no_group'],
  ['Only for VIPs?', '✓', 'Only for VIPs?', 'no_group'],
  ['Members only', 'Ｙｅｓ.', 'Members only', 'no_group'],
  ['Members only', 'N/A', 'Members only', 'no_group'],
  ['仅限会员', '1', '仅限会员', 'no_group'],
  ['Group', 'TRUE', 'Group', 'no_group'],
  ['Members only,Group', 'yes,everyone', 'Members only', 'no_group'],
  ['Members only,Group', 'no,gold', 'Members only', 'contradicts_column'],
  ['Members only,Group', 'yes,gold、silver', 'Group', 'several_groups'],
  ['Members only', '#REF!', 'Members only', 'error_value'],
  ['Members only', 'g'.repeat(129), 'Members only', 'bad_length'],
  ['Early access', 'yes', 'Early access', 'no_early_length'],
  ['Early access', '5 min', 'Early access', 'no_early_group'],
  ['Early access group', 'gold', 'Early access group', 'no_early_access'],
  ['Early access group,Early access', 'gold,30', 'Early access', 'no_early_length'],
  ['Early access group,Early access', 'gold,400 days', 'Early access', 'out_of_range'],
  ['Early access group,Early access', 'gold,2030-11-11 10:00', 'Early access', 'early_access_not_early'],
  ['Raffle', 'yes', 'Raffle', 'no_raffle_close'],
  ['Raffle closes', '2030-11-11 23:00', 'Raffle closes', 'not_before_end'],
  ['Raffle closes,Waiting list', '2030-11-11 20:00,yes', 'Waiting list', 'not_for_a_raffle'],
])('refuses %s as %s', async (headers, cells, column, code) => {
  expect(await read(headers, cells)).toMatchObject({ sales: [], flaws: [{ row: 2, column, code }] });
});

it('warns of each skipped column that has values', async () => {
  expect((await read('会员专享价,Notes,,Owner', '0.90,,x,')).skipped).toMatchObject([
    { row: 1, column: '会员专享价', code: 'skipped_column' },
    { row: 1, column: null, code: 'unnamed_column', values: { number: 9 } },
  ]);
});
