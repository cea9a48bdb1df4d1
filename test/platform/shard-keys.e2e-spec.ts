import { TABLES } from '../../dist/src/features';
import { partitionOf } from '../../dist/src/gate/gate-keys';
import { shardKeyOf, sliceOf } from '../../dist/src/platform/database/vschema';
import { useQiang } from '../support';
import { tablesOf } from '../support/everywhere';

const qiang = useQiang({ roles: ['api'] });

it('has every table in the VSchema, by a column that it has', async () => {
  expect((await tablesOf(qiang)).sort()).toEqual(TABLES.toSorted());
  for (const table of TABLES)
    expect(await qiang.sql('SHOW COLUMNS FROM ?? LIKE ?', [table, shardKeyOf(table)])).toHaveLength(1);
});

it("gives a promotion's sales and quotas ids that lie on its shard and in its partition", async () => {
  const { id, sales } = await qiang.createPromotion({ sizes: 8 });
  const quotas = await qiang.sql('SELECT id FROM quotas');
  expect([...sales, ...quotas].map((each) => sliceOf(each.id))).toEqual(Array(9).fill(sliceOf(id)));
  expect([...sales, ...quotas].map((each) => partitionOf(each.id))).toEqual(Array(9).fill(partitionOf(id)));
});
