import type { Step } from './comparison';
import { type ImportedSaleView, salePlanView } from './spreadsheets.view';

export function importedSaleView(
  { planned: { stock, dto, rows }, stored, edit, replaces }: Step,
  dryRun: boolean,
  isRefused: boolean,
): ImportedSaleView {
  const id = stored?.id ?? (dryRun ? null : stock.sale.id);
  const perUserLimit = dto.perUserLimit ?? (edit?.after ?? stored ?? stock.sale).perUserLimit;
  const changed = edit?.changed ?? [];
  const outcome = !stored ? 'created' : isRefused ? 'refused' : changed.length > 0 ? 'edited' : 'unchanged';
  const before = edit && changed.length > 0 ? edit.before : null;
  return {
    id,
    outcome,
    rows,
    ...salePlanView(stock),
    perUserLimit,
    changed,
    before,
    replaces: replaces?.id ?? null,
  };
}
