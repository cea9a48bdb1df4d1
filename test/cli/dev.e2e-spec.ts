import { statSync } from 'node:fs';
import { Agent } from 'node:http';
import { isPortFree, runQiang } from '../servers';
import { Client, DevProcess, eventually, inSeconds } from '../support';

describe('qiang dev', () => {
  const dev = new DevProcess();
  const { directory, env } = dev;
  const qiang = (...args) => runQiang(args, env, { cwd: directory.path });
  const balanceOf = async (token) => {
    const response = await fetch(`${dev.url}/v1/wallet`, { headers: { authorization: `Bearer ${token}` } });
    return (await response.json()).balance;
  };

  beforeAll(() => dev.start());
  afterAll(() => dev.remove());

  it('prints commands that work when pasted', () => dev.expectPrintedCommandsToWork());

  it('keeps its secrets private, and lends them to the commands run beside it', async () => {
    expect(statSync(directory.join('.data/dev.env')).mode & 0o777).toBe(0o600);
    expect(await balanceOf((await qiang('token', 'nobody')).stdout.trim())).toBe(0);
    expect(await qiang('audit')).toMatchObject({ code: 0 });
  });

  it('refuses to share its directory with a second one', async () => {
    expect(await qiang('dev')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`Another \`qiang dev\` (process ${dev.pid})`),
    });
  });

  it('stops its servers at Ctrl-C, and has the same data, secrets and pretend checkouts next time', async () => {
    const token = (await qiang('token', 'carol')).stdout.trim();
    const [admin, carol] = [dev.settings.ADMIN_TOKEN, token].map(
      (each) => new Client({ token: each, agent: new Agent(), nextUrl: () => dev.url }),
    );
    await admin.post('/v1/admin/wallets/carol/deposits', { amount: 77 });
    const terms = { sku: 'cup', title: 'Cup', price: 5, endsAt: inSeconds(600), releases: [{ quantity: 1 }] };
    const { body: sale } = await admin.post('/v1/admin/sales', terms);
    const buy = () => carol.post(`/v1/sales/${sale.id}/purchases`);
    const order = `/v1/orders/${await eventually(async () => (await buy()).body.orderId ?? false)}`;
    const { body: checkout } = await carol.post(`${order}/checkouts`, { provider: 'pretend' });

    process.kill(-dev.pid, 'SIGINT');
    expect(await dev.exited).toBe(0);
    for (const url of [dev.url, dev.settings.MYSQL_URL, dev.settings.REDIS_URL]) {
      expect(await isPortFree(Number(new URL(url).port))).toBe(true);
    }

    await dev.start();
    expect(await balanceOf(token)).toBe(77);
    await fetch(`${dev.url}/pretend/${checkout.id}`, { method: 'POST', redirect: 'manual' });
    expect((await carol.get(order)).body.status).toBe('paid');
  });
});
