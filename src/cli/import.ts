import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { buffer } from 'node:stream/consumers';
import { ImportQuery, MAX_FILE_BYTES, SaleImportsService } from '../operations/spreadsheets';
import { Refusal, type Settings, SetupError, validate } from '../platform';
import { describe, explain, warningLine } from './import-report';
import { logged, withApp } from './with-app';

/** Does what the route does, with no server running, and prints the sales. */
export async function importSales(
  settings: Settings,
  path: string,
  { yes = false, ...options }: { yes?: boolean },
): Promise<void> {
  const query = validate(ImportQuery, options);
  if (query instanceof Refusal) throw new SetupError(explain(query));
  // One byte past the limit is enough to have the file refused.
  const file = await buffer(createReadStream(path, { end: MAX_FILE_BYTES })).catch((error: Error) => {
    throw new SetupError(`Cannot read ${path}: ${error.message}`);
  });
  await withApp(settings, async (app) => {
    const imports = app.get(SaleImportsService);
    const shown = query.dryRun ? new Set() : await warnFirst(imports, file, query, yes);
    const intent = { route: 'qiang import', params: { ...query, file: path }, body: file };
    const result = await logged(app, intent, () => imports.load(file, query));
    if (result instanceof Refusal) throw new SetupError(explain(result));
    const warnings = result.body.warnings.filter((warning) => !shown.has(warningLine(warning)));
    console.log(describe({ ...result.body, warnings }));
    if (result.body.refused > 0)
      throw new SetupError('Some sales refused their edit. The rest was imported.');
  });
}

/** Prints the warnings while nothing is made yet, and lets someone at a terminal stop there. Returns those lines. */
async function warnFirst(imports: SaleImportsService, file: Buffer, query: ImportQuery, yes: boolean) {
  const preview = await imports.load(file, { ...query, dryRun: true });
  const lines = preview instanceof Refusal ? [] : preview.body.warnings.map(warningLine);
  for (const line of lines) console.log(line);
  if (lines.length > 0 && process.stdin.isTTY && !yes) {
    const terminal = createInterface(process.stdin, process.stderr);
    const answer = await terminal.question('Import all the same? [y/N] ').catch(() => '');
    terminal.close();
    if (!/^y(es)?$/i.test(answer.trim())) throw new SetupError('Nothing was imported.');
  }
  return new Set(lines);
}
