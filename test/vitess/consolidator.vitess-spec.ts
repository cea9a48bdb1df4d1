import { eventually, useQiang } from '../support';
import { Proxy } from '../support/proxy';
import { sharedAddresses } from '../support/vitess';

const FLAG = '--enable-consolidator=false';

// The tablets consolidate, which is their default.
const qiang = useQiang({ roles: [] });
const { tabletUrls } = sharedAddresses();
const proxy = new Proxy();
const loseDirectives = () => proxy.garble(/\/\*vt\+/g, '/*   ');

beforeAll(async () => {
  qiang.env.MYSQL_URL = (await proxy.start(qiang.env.MYSQL_URL)).url;
  await qiang.spawn('api');
});
afterEach(async () => {
  proxy.garble();
  await setConsolidators(tabletUrls, 'enable');
});
afterAll(() => proxy.stop());

async function setConsolidators(urls, value) {
  const body = new URLSearchParams({ varname: 'Consolidator', value });
  for (const url of urls) expect((await fetch(`${url}/debug/env`, { method: 'POST', body })).ok).toBe(true);
}

async function diagnosis() {
  const { diagnoses } = (await qiang.admin.get('/v1/admin/doctor')).body;
  return diagnoses.find(({ subject }) => subject === 'MySQL');
}

/** Has two equal requests wait at a locked table, until both reads are in MySQL or the tablet has joined them. */
async function areTwoReadsShared() {
  const { id } = await qiang.createSale();
  const reads = 'SELECT 1 FROM information_schema.processlist WHERE id <> CONNECTION_ID() AND info LIKE ?';
  const areBothIn = async () => (await qiang.primaries[0].query(reads, [`%erasures%${id}%`]))[0].length === 2;
  const areJoined = async () =>
    (await (await fetch(`${tabletUrls[0]}/debug/consolidations`)).text()).includes(id);
  const answers = await qiang.whileTablesAreLocked(['erasures'], async () => {
    const asked = [1, 2].map(() => qiang.admin.get(`/v1/admin/erasures/${id}`));
    await eventually(async () => (await areJoined()) || areBothIn());
    return asked;
  });
  await Promise.all(answers);
  return areJoined();
}

it("gives no read another's result, though the tablets would", async () => {
  expect(await areTwoReadsShared()).toBe(false);
  expect(await diagnosis()).toMatchObject({ status: 'ok' });
  loseDirectives();
  expect(await areTwoReadsShared()).toBe(true);
});

it('does not start behind a proxy that drops comments, until no shard consolidates', async () => {
  loseDirectives();
  await setConsolidators(tabletUrls.slice(0, -1), 'disable');

  const namingTheFlag = expect.stringContaining(FLAG);
  expect(await qiang.cli(['serve'], { PORT: '0' })).toMatchObject({ code: 1, stderr: namingTheFlag });
  expect(await qiang.cli(['doctor'])).toMatchObject({ code: 1, stdout: namingTheFlag });
  expect(await diagnosis()).toMatchObject({ status: 'failed', message: namingTheFlag });

  await setConsolidators(tabletUrls, 'disable');
  await qiang.spawn('api');
  expect(await diagnosis()).toMatchObject({ status: 'ok' });
});
