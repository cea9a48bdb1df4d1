import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { TemporaryDirectory } from '../servers';

const linesOf = (path) => readFileSync(path, 'utf8').split('\n');
const copied = linesOf('docker/Dockerfile')
  .filter((line) => /^COPY (?!--from)/.test(line))
  .flatMap((line) => line.split(' ').slice(1, -1));

const directory = new TemporaryDirectory();
afterAll(() => directory.remove());

// `npm run test:deploy` builds the image itself, but needs root.
it('Qiang builds from only the files that its Dockerfile copies', async () => {
  expect(linesOf('docker/Dockerfile.dockerignore')).toEqual(
    expect.arrayContaining(copied.map((path) => `!${path}`)),
  );
  for (const path of copied) cpSync(path, directory.join(path), { recursive: true });
  symlinkSync(resolve('node_modules'), directory.join('node_modules'));
  await promisify(execFile)('node', ['scripts/build.js'], { cwd: directory.path });
  expect(existsSync(directory.join('dist/src/main.js'))).toBe(true);
}, 600_000);
