import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { present } from '../collections';

const WHOLE_NUMBERS = readFileSync(join(__dirname, 'whole-numbers.lua'), 'utf8');
const SHEBANGS = { refused: '#!lua', allowed: '#!lua flags=allow-oom' };
const INCLUDE = /^-- @include (\S+): (.+)$/gm;

type Paths = Record<string, string>;

export interface Script {
  name: string;
  lua: string;
}

/**
 * Reads a Lua script. A line such as `-- @include ../gate.lua: now, readGate` takes those locals from that file and
 * no others, and the file runs once however many include it. A path such as `<rules>` is looked up in `paths`.
 * The first line makes a full Redis refuse the whole script before it starts, rather than at some write in its
 * middle. Scripts that free memory or only read are let in.
 */
export function defineScript(whenFull: keyof typeof SHEBANGS, path: string, paths: Paths = {}): Script {
  const included = new Map<string, { table: string; body: string; names: Set<string> }>();
  const read = (from: string): string =>
    readFileSync(from, 'utf8').replace(INCLUDE, (_, target: string, list: string) => {
      const file = paths[target] ?? join(dirname(from), target);
      if (!included.has(file))
        included.set(file, { body: read(file), table: `included${included.size}`, names: new Set() });
      const { table, names } = present(included.get(file));
      for (const name of list.split(', ')) names.add(name);
      return `local ${list} = ${list.replace(/\w+/g, `${table}.$&`)}`;
    });
  const main = read(path);
  const files = [...included.values()].map(({ table, body, names }) => {
    const fields = [...names].map((name) => `${name} = ${name}`).join();
    return `local ${table} = (function()\n${body}\nreturn { ${fields} } end)()`;
  });
  const lua = [SHEBANGS[whenFull], WHOLE_NUMBERS, ...files, main].join('\n');
  return { name: `script${hash('sha1', lua)}`, lua };
}
