import type { Mistake } from '../../platform';

/** All that can be said of a sheet, by its stable code. Each `{blank}` is one of the `values`. */
export const REMARKS = {
  // The file
  empty_file: 'the file is empty',
  no_header:
    'none of the first {rows} rows is a header with the columns {columns}, separated by commas, semicolons or tabs. ' +
    "If there is one, the file's encoding is not {encoding}",
  no_header_in_workbook:
    'none of the first {rows} rows is a header with the columns {columns}, on any visible sheet',
  is_utf8:
    'the file is UTF-8, not {encoding}: name no encoding. If its text then looks wrong, save it as "CSV UTF-8"',
  wrong_encoding:
    'the file is not text in the encoding {encoding}: save it as "CSV UTF-8", or name its encoding, such as gbk or utf-16le',
  unclosed_quote:
    'a cell opens with a quotation mark and does not end with one; inside such a cell, write " as ""',
  broken_workbook: 'the file is not an .xlsx workbook that can be read: {cause}',
  several_sheets: 'the sheets {names} each have sales: keep one of them',
  no_rows: 'there are no rows below the header',

  // Columns
  missing_column: 'this column is missing',
  repeated_column: 'means the same as the column {other}: keep one of them',
  misspelt_column:
    'looks like a misspelling of {meant}: correct it, or give the column a name that is less alike',
  hidden_column: 'is hidden, and has values: show the column if they count, or else delete it',
  other_unit:
    'names another unit: prices are read in major units of {currency}, and quantities in single units',
  unknown_zone:
    'seems to name a time zone, but not one that is recognised: write a place or an offset, such as (Asia/Shanghai) or (UTC+8)',

  // Cells. The message starts with the cell's text, which is the value `cell`.
  rounded_sku: 'is a long number that a spreadsheet has rounded: format the column as text, and retype it',
  error_value: "is not a value but a spreadsheet's error: mend the formula, or type the value",
  several_groups: 'names several groups, and a sale has one',
  no_early_length: 'does not say how early: write a length such as 30 minutes, or a time before the start',
  not_yes_or_no: 'is neither yes nor no',
  not_a_count: 'is not a whole number above 0, such as 100',
  not_a_whole_number: 'is not a whole number, such as 0 or 60',
  not_a_price: 'is not an amount of {currency} above 0 with at most {digits} decimals, such as {example}',
  not_a_whole_price: 'is not an amount of {currency} above 0 with no decimals, such as {example}',
  free_price: 'would give the units away: allow free items if that is meant',
  ambiguous_number:
    'is ambiguous, as "{mark}" may separate thousands or decimals: write {plain} if that is meant',
  scientific_number: 'is in scientific notation, which may have rounded it: write all its digits',
  unreadable_time: 'is not a time: write it like 2030-11-11 10:00',
  serial_date: "is a spreadsheet's number for a date: format the column like 2030-11-11 10:00",
  ambiguous_date:
    'is ambiguous, as no date in the file shows the order of day and month: state the order of dates, {orders}',
  mixed_date_orders: "is in the order {own}, but the file's dates are read as {others}: use one order",
  no_such_day: 'is not a day that the calendar has',
  no_such_time: 'is not a day and time that the calendar has',
  no_offset: 'has no offset: state a time zone, such as Asia/Shanghai',
  skipped_time: 'does not exist in {zone}, where the clocks skip it for daylight saving',
  repeated_time:
    'is ambiguous, as it comes twice in {zone} when daylight saving ends: add {first} or {second}',

  // Rows
  empty_cell: 'is empty',
  formula_without_value:
    'is a formula whose result is not in the file: open and save the file in a spreadsheet, or type the value',
  merged_quantity:
    'is merged over several rows, which may share these units or each have them: give each row its own',
  no_group:
    "says that the sale is for a group, but not which: write the group's name as buyers' tokens have it, such as members, here or in a column Group",
  no_early_group:
    "needs a group's name as buyers' tokens have it, such as members, in a column Early access group",
  no_early_access: 'needs a length such as 30 minutes, or a time before the start, in a column Early access',
  early_access_not_early: 'must be before the start',
  no_raffle_close:
    'says that the sale is a raffle, but not when it closes: write that time here, or in a column Raffle closes',
  contradicts_column: 'contradicts the column for {other}',
  too_many_cells: 'has more cells than the header: a cell that holds the separator needs quotation marks',
  terms_differ: 'differs from row {other}, which has the same sku and start',
  repeated_release:
    'repeats the sku, start and release time of row {other}: keep one row, or give each its own release time',
  release_outside_sale: 'must be at or after the start, and before the end',
  price_too_high: 'must be at most {maximum}',
  too_many_rows: 'begins a sale of {rows} rows, and a sale has at most {maximum} releases',

  // Against the stored sales
  already_over: 'has already passed',
  changed_since_import:
    'has changed since this was imported as sale {saleId}: ask for edits (--edit, or edit=true) to see and apply the change',
  releases_changed_since_import:
    'the releases have changed since this was imported as sale {saleId}: ask for edits (--edit, or edit=true) to see and apply the change',
  column_dropped:
    'is missing, though the sheet that made sale {saleId} had it: put the column back, and empty the cell if that is meant',
  not_editable:
    'has changed since this was imported as sale {saleId}, and no edit can change it: put it back, or close the sale unsold and import again',
  sale_closed:
    'has changed, but sale {saleId} has sold units and is closed: put it back, or give the row a new start',
  sale_moved:
    'changes a release of sale {saleId}, which has been moved to another time: give its rows the times that it has now',
  release_opened:
    "lowers or moves a release of sale {saleId} that has opened: put it back, and remove stock on the sale's page",
  same_file_imported:
    'sale {saleId} came from this same file, in another time zone or encoding: edit that sale, or close it first',
  overlaps_sale: 'sale {saleId} has this sku and overlaps these times: edit that sale, or close it first',
  imported_apart:
    'was imported by itself as sale {saleId}: ask for edits (--edit, or edit=true) to close that sale and make it again in the promotion',
  opened_apart:
    'was imported by itself as sale {saleId}, which has opened: close it unsold and import again, or take this row out',
  not_in_promotion:
    "is not in promotion {promotionId}, as other rows are: take this row out, and add its sale on the promotion's page",

  // Warnings
  skipped_column: 'has values, but is not a column that Qiang knows, and is skipped',
  unnamed_column: 'column {number} has values but no header, and is skipped',
  hidden_row: 'is hidden or filtered out, and is skipped',
  hidden_rows: 'is hidden or filtered out, as are the rows up to {last}, and they are skipped',
  made_outside_promotion:
    "is new, so it does not join promotion {promotionId} or its limit: if it should, add it on the promotion's page instead",
  replaces_edited_sale: 'replaces sale {saleId}, which has been edited: only what the sheet says now is kept',
  edit_refused: 'its sale refused the edit: {reason}',
  totals_row: 'looks like totals, and is skipped',
  whole_day:
    'is read as a whole day, so the sale runs to the end of that day, here and in any later such row',
  midnight: 'is read as midnight, so the sale ends as that day begins, here and in any later such row',
  below_provider_minimum: 'is less than {provider} is likely to take, which is {minimum}',
  swapped_prices: 'is above the list price: the two columns may be swapped',
  overlaps_row: 'overlaps the sale of this sku in row {other}: each has its own stock and limit',
};

export type Remark = keyof typeof REMARKS;

export function remark(code: Remark, values: Mistake['values'] = {}): Mistake {
  const message = REMARKS[code].replace(/\{(\w+)\}/g, (_, name: string) => String(values[name]));
  return { code, values, message };
}
