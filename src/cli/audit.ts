import { type Database, Refusal, SetupError, validate } from '../platform';
import { audit, AuditQuery } from '../reconciliation';

/** Prints the audit as JSON, and returns whether it is clean. */
export async function printAudit(
  database: Database,
  narrowing: AuditQuery,
  showsProgress: boolean,
): Promise<boolean> {
  const query = validate(AuditQuery, narrowing);
  const onProgress = showsProgress ? printProgress : undefined;
  const result = query instanceof Refusal ? query : await audit(database, query, onProgress);
  if (result instanceof Refusal)
    throw new SetupError(result.fields.detail ?? 'That is not the id of a sale or packet.');
  console.log(JSON.stringify(result, null, 2));
  return result.ok;
}

/** On a terminal, each line takes the place of the last. */
function printProgress(done: number, total: number): void {
  process.stderr.write(
    `Checked ${done} of ${total} rules.${process.stderr.isTTY && done < total ? '\r' : '\n'}`,
  );
}
