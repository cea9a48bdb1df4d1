import { execFile } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { Webhook } from 'standardwebhooks';
import { TemporaryDirectory } from '../servers';
import { useQiang } from '../support';

const SECRET = `whsec_${Buffer.alloc(24, 1).toString('base64')}`;
const SHOP = `
  import { createClient, Problem } from 'qiang-client';
  import { followEvents, verifyWebhook } from 'qiang-client/server';

  const [baseUrl = '', token, saleId = '', secret = '', headers = ''] = process.argv.slice(2);
  const buyer = createClient({ baseUrl, token });
  console.log((await buyer.buy(saleId)).status);
  console.log(verifyWebhook(secret, '{"type":"order.paid"}', JSON.parse(headers)).type);
  await followEvents(buyer, { onEvent: () => {} }).catch((error) => console.log(error instanceof Problem));
  // @ts-expect-error The routes are typed.
  export const wrong = () => buyer.get('/v1/nothing');`;

const qiang = useQiang();
const directory = new TemporaryDirectory();
afterAll(() => directory.remove());
const run = async (program, ...args) =>
  (await promisify(execFile)(program, args, { cwd: directory.path })).stdout.trim();

test('qiang-client installs alone, has its types, and buys', async () => {
  const packed = await run('npm', 'pack', '--silent', resolve('dist/src/client'));
  await run('npm', 'install', '--prefix', '.', '--offline', '--no-audit', packed);
  expect(readdirSync(directory.join('node_modules'))).toEqual(['.package-lock.json', 'qiang-client']);

  writeFileSync(directory.join('shop.mts'), SHOP);
  const types = ['--types', 'node', '--typeRoots', resolve('node_modules/@types'), '--skipLibCheck'];
  await run(resolve('node_modules/.bin/tsc'), '--strict', '--module', 'node20', ...types, 'shop.mts');

  const now = new Date();
  const headers = JSON.stringify({
    'webhook-id': 'one',
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Webhook(SECRET).sign('one', now, '{"type":"order.paid"}'),
  });
  const args = [qiang.url, qiang.user().token, (await qiang.createSale()).id, SECRET, headers];
  expect(await run(process.execPath, 'shop.mjs', ...args)).toBe('awaiting_payment\norder.paid\ntrue');
});
