import {
  Clock,
  connectToServe,
  Database,
  dataSourceOptions,
  Refusal,
  type Settings,
  SetupError,
  validate,
} from '../platform';
import { audit, AuditQuery, Unchecked } from '../reconciliation';

/** Prints the audit as JSON, and returns whether it is clean. It needs only MySQL. */
export async function printAudit(
  settings: Pick<Settings, 'mysqlUrl'>,
  narrowing: AuditQuery,
  showsProgress: boolean,
): Promise<boolean> {
  const source = await connectToServe({
    ...dataSourceOptions({ ...settings, mysqlPoolSize: 2 }),
    entities: [Unchecked],
  });
  try {
    const query = validate(AuditQuery, narrowing);
    const result =
      query instanceof Refusal
        ? query
        : await audit(
            new Database(source, new Clock(source)),
            query,
            showsProgress ? printProgress : undefined,
          );
    if (result instanceof Refusal)
      throw new SetupError(result.fields.detail ?? 'That is not the id of a sale or packet.');
    console.log(JSON.stringify(result, null, 2));
    return result.ok;
  } finally {
    await source.destroy();
  }
}

/** On a terminal, each line takes the place of the last. */
function printProgress(done: number, total: number): void {
  process.stderr.write(
    `Checked ${done} of ${total} rules.${process.stderr.isTTY && done < total ? '\r' : '\n'}`,
  );
}
