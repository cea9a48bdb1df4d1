// Builds the package qiang-client, whose types come from openapi.json, and bundles the elements and the pages, which use it.
const { copyFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const { pathToFileURL } = require('node:url');
const { gzipSync } = require('node:zlib');
const esbuild = require('esbuild');
const { astToString, default: describeTypes } = require('openapi-typescript');

/** Of the libraries in the pages' bundles. */
const LICENCES = [
  ...['preact', 'uplot', '@noble/hashes', '@noble/curves', 'buffer'].map((name) => `${name}/LICENSE`),
  'drand-client/build/LICENSE-MIT',
];
const ELEMENTS_LICENCES = ['preact/LICENSE', 'uqr/LICENSE', 'altcha-lib/LICENSE.txt'];
/** The oldest that have container queries, `color-mix` and adopted style sheets. */
const SHOPPERS_BROWSERS = ['chrome111', 'firefox113', 'safari16.4'];
const FOR_BROWSERS = { bundle: true, format: 'esm', target: 'es2022', charset: 'utf8', logLevel: 'warning' };

async function writeApiTypes() {
  const types = await describeTypes(pathToFileURL('openapi.json'), { defaultNonNullable: false });
  mkdirSync('src/client/generated', { recursive: true });
  writeFileSync('src/client/generated/api.ts', astToString(types));
}

const textOf = (licences) => licences.map((path) => readFileSync(`node_modules/${path}`, 'utf8')).join('\n');

/** One file, with its style sheet and its licences inside. */
async function bundleElements() {
  const options = { ...FOR_BROWSERS, target: SHOPPERS_BROWSERS, minify: true };
  const styles = await esbuild.build({
    ...options,
    entryPoints: ['web/elements/styles/index.css'],
    write: false,
  });
  const outfile = 'dist/web/elements/elements.mjs';
  await esbuild.build({
    ...options,
    entryPoints: ['web/elements/index.ts'],
    outfile,
    define: { STYLES: JSON.stringify(styles.outputFiles[0].text) },
    footer: { js: `/*! With Preact, uqr and ALTCHA.\n\n${textOf(ELEMENTS_LICENCES)}*/` },
  });
  writeFileSync(`${outfile}.gz`, gzipSync(readFileSync(outfile), { level: 9 }));
  copyFileSync('web/elements/public.d.ts', 'dist/web/elements/elements.d.mts');
}

/** The roles that may call each admin route, by names such as `POST sales/{id}/pause`. */
function routeRoles() {
  const { paths } = JSON.parse(readFileSync('openapi.json', 'utf8'));
  const routes = Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => [
      `${method.toUpperCase()} ${path.replace('/v1/admin/', '')}`,
      operation['x-roles'],
    ]),
  );
  return Object.fromEntries(routes);
}

/** Makes the compiled client a package of its own, with no dependencies. qiang/client is the same files. */
async function packageClient() {
  const outdir = 'dist/src/client';
  await esbuild.build({
    ...FOR_BROWSERS,
    entryPoints: ['src/client/index.ts'],
    outfile: `${outdir}/browser.mjs`,
  });
  await esbuild.build({
    entryPoints: ['src/client/server.ts'],
    outdir,
    bundle: true,
    platform: 'node',
    // One class of errors for both halves, or `instanceof` would fail.
    external: ['./problem'],
    footer: { js: `/*! With standardwebhooks.\n\n${textOf(['standardwebhooks/LICENSE'])}*/` },
  });
  const { version, license, engines } = JSON.parse(readFileSync('package.json', 'utf8'));
  const manifest = {
    name: 'qiang-client',
    description: "A typed client of Qiang's API, for browsers and Node",
    ...{ version, license, engines },
    main: 'index.js',
    exports: {
      '.': { types: './index.d.ts', browser: './browser.mjs', default: './index.js' },
      './server': './server.js',
    },
  };
  writeFileSync(`${outdir}/package.json`, JSON.stringify(manifest, null, 2));
  copyFileSync('LICENSE', `${outdir}/LICENSE`);
}

async function bundle() {
  await packageClient();
  await bundleElements();
  for (const site of ['console', 'demo']) {
    const outdir = `dist/web/${site}`;
    await esbuild.build({
      ...FOR_BROWSERS,
      entryPoints: [`web/${site}/app.tsx`],
      outdir,
      minify: true,
      splitting: true,
      external: ['/elements.js'],
      define: site === 'console' ? { ROUTE_ROLES: JSON.stringify(routeRoles()) } : {},
    });
    copyFileSync('web/common/logo.svg', `${outdir}/logo.svg`);
    writeFileSync(`${outdir}/licences.txt`, textOf(LICENCES));
  }
  cpSync('web/demo/pictures', 'dist/web/demo', { recursive: true });
}

module.exports = { bundle, writeApiTypes };
