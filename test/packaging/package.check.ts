import { execFile } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { ManagedProcess } from '../servers';
import { DevProcess, eventually } from '../support';

const npm = async (cwd, ...args) => (await promisify(execFile)('npm', args, { cwd })).stdout.trim();

const EXAMPLE = 'examples/shop';

const SOURCES = {
  'npm pack': async (into) => `./${await npm('.', 'pack', '--silent', '--pack-destination', into)}`,
  // This installs the last commit, not the working tree.
  'a git URL': () => `git+file://${process.cwd()}`,
};

async function expectShopToShip({ directory, url, settings }) {
  const shop = new ManagedProcess();
  const env = { ...settings, QIANG_URL: url, PORT: '0' };
  await shop.launch({
    program: process.execPath,
    args: [directory.join('dist/main.js')],
    env,
    ready: /is at \S+\n/,
  });
  const call = (path, headers = {}) => fetch(/is at (\S+)/.exec(shop.logs)[1] + path, { headers });
  try {
    // test/browser/shop.browser-spec.ts buys through the page. Here the installed client stands in for it.
    const { createClient } = jest.requireActual(directory.join('node_modules/qiang/dist/src/client'));
    const admin = createClient({ baseUrl: url, token: settings.ADMIN_TOKEN });
    const sale = await admin.post('/v1/admin/sales', {
      body: JSON.parse(readFileSync(`${EXAMPLE}/teapot.json`, 'utf8')),
    });
    await eventually(async () => (await (await call('/')).text()).includes(`sale-id="${sale.id}"`));
    const { token } = await (await call('/qiang-token', { cookie: 'shopper=li' })).json();
    const buyer = createClient({ baseUrl: url, token });
    const { orderId } = await buyer.buy(sale.id);
    await buyer.chooseDelivery(orderId, { option: 'counter' });
    await fetch((await buyer.checkOut(orderId, { provider: 'pretend' })).url, { method: 'POST' });
    await eventually(async () =>
      expect(await (await call('/staff/parcels', { cookie: 'shopper=staff' })).json()).toEqual([
        { sku: 'teapot-blue', quantity: 1, address: 'the counter' },
      ]),
    );
  } finally {
    await shop.kill();
  }
}

/** It builds the shop with one more file. A framework imports the elements on its server too, and TypeScript knows them. */
async function expectElementsToImport({ directory }) {
  const lines = [
    "import 'qiang/elements';",
    "export const use = () => document.querySelector('qiang-sale')?.addEventListener('qiang-order', ({ detail }) => detail.total.toFixed());",
  ];
  writeFileSync(directory.join('src/page.mts'), lines.join('\n'));
  await npm(directory.path, 'run', 'build');
  await promisify(execFile)(process.execPath, [directory.join('dist/page.mjs')]);
}

test.each(Object.keys(SOURCES))(
  'installed from %s outside the checkout, qiang dev serves its pages, and the example shop sells and ships',
  async (source) => {
    const dev = new DevProcess();
    const { path } = dev.directory;
    try {
      for (const name of ['package.json', 'tsconfig.json', 'src'])
        cpSync(`${EXAMPLE}/${name}`, `${path}/${name}`, { recursive: true });
      await npm(
        path,
        'install',
        '--prefix',
        path,
        '--prefer-offline',
        '--no-audit',
        '--include=dev',
        await SOURCES[source](path),
      );
      await dev.start(['node_modules/.bin/qiang']);
      await dev.expectPrintedCommandsToWork();
      for (const page of [
        '/console/',
        '/console/assets/app.js',
        '/demo/assets/app.css',
        '/demo/',
        '/elements.js',
        '/docs',
      ]) {
        expect([page, (await fetch(dev.url + page)).status]).toEqual([page, 200]);
      }
      await expectElementsToImport(dev);
      await expectShopToShip(dev);
    } finally {
      await dev.remove();
    }
  },
  400_000,
);
