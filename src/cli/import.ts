import { createReadStream } from 'node:fs';
import { userInfo } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { ActionLogService } from '../operations/operators';
import {
  ImportQuery,
  type ImportView,
  MAX_FILE_BYTES,
  SaleImportsService,
  type SheetWarningView,
} from '../operations/spreadsheets';
import {
  Currency,
  type FieldError,
  Refusal,
  type Settings,
  SetupError,
  statusOf,
  validate,
} from '../platform';
import { createApp } from './serve';

/** Does what the route does, with no server running, and prints the sales. */
export async function importSales(settings: Settings, path: string, options: object): Promise<void> {
  const query = validate(ImportQuery, options);
  if (query instanceof Refusal) throw new SetupError(explain(query));
  // One byte past the limit is enough to have the file refused.
  const file = await buffer(createReadStream(path, { end: MAX_FILE_BYTES })).catch((error: Error) => {
    throw new SetupError(`Cannot read ${path}: ${error.message}`);
  });
  const result = await loadAndLog(settings, file, query, path);
  if (result instanceof Refusal) throw new SetupError(explain(result));
  console.log(describe(result.body));
}

async function loadAndLog(settings: Settings, file: Buffer, query: ImportQuery, path: string) {
  const app = await createApp(settings, { role: 'api' });
  // It never listens.
  await app.init();
  try {
    const log = app.get(ActionLogService);
    const intent = { method: 'CLI', route: 'qiang import', params: { ...query, file: path }, body: file };
    const action = await log.begin({ operator: `cli:${systemUser()}`, ...intent });
    const result = await app.get(SaleImportsService).load(file, query);
    const code = result instanceof Refusal ? result.code : undefined;
    await log.complete(action, { status: statusOf(result), code });
    return result;
  } finally {
    await app.close();
  }
}

function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return String(process.getuid?.());
  }
}

function explain({ fields: { errors = [], detail } }: Refusal): string {
  return [...errors.map(lineOf), detail ?? []].flat().join('\n');
}

function lineOf({ row, column, field, message }: FieldError & Partial<SheetWarningView>): string {
  if (row === undefined) return `--${field.replace(/[A-Z]/g, '-$&').toLowerCase()} ${message}`;
  const place = [row && `Row ${row}`, column && `column ${JSON.stringify(column)}`].filter(Boolean);
  return `${place.join(', ') || 'File'}: ${message}`;
}

function describe({ sales, created, unchanged, dryRun, ignoredColumns, ...view }: ImportView): string {
  const currency = new Currency(view.currency);
  const lines = sales.map(({ id, outcome, sku, title, price, startsAt, endsAt, releases }) =>
    [
      outcome === 'created' && dryRun ? 'new' : `${outcome} ${id}`,
      JSON.stringify(sku),
      JSON.stringify(title),
      `${currency.toMajorUnits(price)} ${currency.code}`,
      `${startsAt.toISOString()} to ${endsAt.toISOString()}`,
      `${releases.map(({ quantity }) => quantity).join(' + ')} units`,
    ].join('  '),
  );
  if (ignoredColumns.length > 0) lines.push(`Ignored columns: ${JSON.stringify(ignoredColumns)}`);
  lines.push(...view.warnings.map((warning) => `Warning: ${lineOf(warning)}`));
  if (view.promotionId) lines.push(`Promotion ${view.promotionId}`);
  const total = dryRun ? `Dry run: ${created} to create` : `${created} created`;
  return [...lines, `${total}, ${unchanged} imported before.`].join('\n');
}
