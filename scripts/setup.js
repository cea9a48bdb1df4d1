// Readies a checkout for `npm start`, `npm test` and the like, doing only what is not done yet.
const { spawnSync } = require('node:child_process');
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

function hasLockedDependencies() {
  const { packages } = readJson('package-lock.json');
  const { dependencies, devDependencies } = packages[''];
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const manifest = `node_modules/${name}/package.json`;
    return existsSync(manifest) && readJson(manifest).version === packages[`node_modules/${name}`].version;
  });
}

function run(program, ...args) {
  const { status } = spawnSync(program, args, { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

process.chdir(join(__dirname, '..'));
if (!hasLockedDependencies()) run('npm', 'install', '--include=dev', '--no-audit', '--no-fund');
run(process.execPath, 'scripts/build.js', '--if-stale');
