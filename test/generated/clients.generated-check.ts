import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { TemporaryDirectory } from '../servers';
import { useQiang } from '../support';

const GENERATOR = 'org.openapitools:openapi-generator-cli:7.27.0';
/** Past what 32 bits hold. */
const PRICE = 5_000_000_000;
const TIMEOUT_MS = 900_000;

const directory = new TemporaryDirectory();
afterAll(() => directory.remove());

async function run(program, args, env = {}) {
  const options = {
    cwd: directory.path,
    env: { ...process.env, ...env },
    maxBuffer: 2 ** 26,
    timeout: TIMEOUT_MS,
  };
  const fail = ({ message, stdout }) => Promise.reject(new Error(`${message}\n${stdout.slice(-3_000)}`));
  return (await promisify(execFile)(program, args, options).catch(fail)).stdout;
}

const maven = (...args) => run('mvn', ['--quiet', '--batch-mode', ...args]);
const generate = (language, ...more) =>
  run('java', [
    ...['-jar', 'openapi-generator-cli.jar', 'generate', '-i', resolve('openapi.json')],
    ...['-g', language, '-o', language, ...more],
  ]);

/** Each builds its client, and returns the command that runs its shop. */
const BUILDS = {
  async java() {
    await generate('java', '--library', 'native');
    await maven('--file', 'java', 'compile', 'dependency:build-classpath', '-Dmdep.outputFile=classpath');
    const classpath = `java/target/classes:${readFileSync(directory.join('java/classpath'), 'utf8')}`;
    return [
      'java',
      ['-Dfile.encoding=UTF-8', '-Dstdout.encoding=UTF-8', '-cp', classpath, resolve(__dirname, 'Shop.java')],
    ];
  },
  async python() {
    await generate('python');
    await run('python3', ['-m', 'venv', 'venv']);
    await run('venv/bin/pip', ['install', '--quiet', './python']);
    return ['venv/bin/python', [resolve(__dirname, 'shop.py')]];
  },
};

beforeAll(
  () => maven('dependency:copy', `-Dartifact=${GENERATOR}`, '-DoutputDirectory=.', '-Dmdep.stripVersion'),
  TIMEOUT_MS,
);

describe.each(Object.keys(BUILDS))('a %s client that is generated from openapi.json', (language) => {
  const qiang = useQiang({ audited: true });

  it(
    'buys, pays, refunds, and reads a refusal and the feed',
    async () => {
      const [program, args] = await BUILDS[language]();
      const buyer = qiang.user();
      const env = {
        QIANG_URL: qiang.url,
        ADMIN_TOKEN: qiang.env.ADMIN_TOKEN,
        USER_ID: buyer.id,
        USER_TOKEN: buyer.token,
        PRICE,
      };

      expect(await run(program, args, env)).toBe(
        `茶壶 paid completed ${PRICE}\nnot_found\nrefund.completed ${PRICE}\n`,
      );

      expect(await buyer.list('/v1/orders')).toMatchObject([{ total: PRICE, refundedAmount: PRICE }]);
      expect(await qiang.balance(buyer.id)).toBe(PRICE);
    },
    TIMEOUT_MS,
  );
});
