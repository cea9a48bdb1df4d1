import { createReadStream } from 'node:fs';
import { userInfo } from 'node:os';
import { createInterface } from 'node:readline/promises';
import { buffer } from 'node:stream/consumers';
import { ActionLogService } from '../operations/operators';
import { ImportQuery, MAX_FILE_BYTES, SaleImportsService } from '../operations/spreadsheets';
import { Refusal, type Settings, SetupError, statusOf, validate } from '../platform';
import { describe, explain, warningLine } from './import-report';
import { createApp } from './serve';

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
  const app = await createApp(settings, { role: 'api' });
  // It never listens.
  await app.init();
  try {
    const [imports, log] = [app.get(SaleImportsService), app.get(ActionLogService)];
    const shown = query.dryRun ? new Set() : await warnFirst(imports, file, query, yes);
    const intent = { method: 'CLI', route: 'qiang import', params: { ...query, file: path }, body: file };
    const action = await log.begin({ operator: `cli:${systemUser()}`, ...intent });
    const result = await imports.load(file, query);
    const code = result instanceof Refusal ? result.code : undefined;
    await log.complete(action, { status: statusOf(result), code });
    if (result instanceof Refusal) throw new SetupError(explain(result));
    const warnings = result.body.warnings.filter((warning) => !shown.has(warningLine(warning)));
    console.log(describe({ ...result.body, warnings }));
    if (result.body.refused > 0)
      throw new SetupError('Some sales refused their edit. The rest was imported.');
  } finally {
    await app.close();
  }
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

function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return String(process.getuid?.());
  }
}
