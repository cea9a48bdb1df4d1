// Preloaded into the tests' Qiang processes. Half of a start goes to finding, reading and compiling 2,800 files,
// so a process that has done so leaves the results in the run's TEST_LOAD_CACHE, and later ones take them from there.
const { existsSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const Module = require('node:module');
const { Server } = require('node:net');
const { dirname } = require('node:path');
const { deserialize, serialize } = require('node:v8');
const { Script } = require('node:vm');

// V8 takes compiled code only under the flags that it was compiled with.
require('../../dist/src/cli/heap').tuneHeap();

const FILE = process.env.TEST_LOAD_CACHE;
const { paths, files } = existsSync(FILE)
  ? deserialize(readFileSync(FILE))
  : { paths: new Map(), files: new Map() };
const newFiles = new Map();

const resolveAsUsual = Module._resolveFilename;
Module._resolveFilename = (request, parent, isMain, options) => {
  const resolve = () => resolveAsUsual.call(Module, request, parent, isMain, options);
  if (!parent || options) return resolve();
  const key = `${parent.path}:${request}`;
  if (!paths.has(key)) paths.set(key, resolve());
  return paths.get(key);
};

const loadAsUsual = require.extensions['.js'];
require.extensions['.js'] = (module, filename) => {
  if (files.has(filename)) {
    const { source, cachedData } = files.get(filename);
    return run(new Script(source, { filename, cachedData }), module);
  }
  module._compile = (text, _filename, format) => {
    const source = Module.wrap(text);
    const script = format === 'module' ? undefined : scriptOf(source, filename);
    if (!script) return Module.prototype._compile.call(module, text, filename, format);
    newFiles.set(filename, { source, script });
    return run(script, module);
  };
  return loadAsUsual(module, filename);
};

// This late, because V8 compiles a function only when it is first called.
const { listen } = Server.prototype;
Server.prototype.listen = function (...args) {
  if (newFiles.size > 0) save();
  return listen.apply(this, args);
};

/** Whatever is an ES module, or may import one, is left to Node. */
function scriptOf(source, filename) {
  if (source.includes('import(')) return undefined;
  try {
    return new Script(source, { filename });
  } catch {
    return undefined;
  }
}

function run(script, module) {
  const { exports, filename } = module;
  const load = Object.assign((request) => module.require(request), Module.createRequire(filename));
  script.runInThisContext().call(exports, exports, load, module, filename, dirname(filename));
}

function save() {
  for (const [filename, { source, script }] of newFiles)
    files.set(filename, { source, cachedData: script.createCachedData() });
  newFiles.clear();
  const draft = `${FILE}.${process.pid}`;
  writeFileSync(draft, serialize({ paths, files }));
  renameSync(draft, FILE);
}
