import type { Mistake } from '../../platform';

/** All that can be said of a sheet, by its stable code. Each `{blank}` is one of the `values`. */
export const REMARKS = {
  // The file
  empty_file: 'the file is empty',
  no_header:
    'none of the first {rows} rows is a header with the columns {columns}, separated by commas, semicolons or tabs. ' +
    "If there is one, the file's encoding is not {encoding}",
  no_header_in_workbook: 'none of the first {rows} rows is a header with the columns {columns}, on any sheet',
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
  other_unit:
    'names another unit: prices are read in major units of {currency}, and quantities in single units',
  unknown_zone:
    'seems to name a time zone, but not one that is recognised: write a place or an offset, such as (Asia/Shanghai) or (UTC+8)',

  // Cells. The message starts with the cell's text, which is the value `cell`.
  rounded_sku: 'is a long number that a spreadsheet has rounded: format the column as text, and retype it',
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
    'has changed since this was imported as sale {saleId}. An import never edits a sale: ' +
    'edit it and leave this row as it was, or close it unsold and import again',
  releases_changed_since_import:
    'the releases have changed since this was imported as sale {saleId}. An import never edits a sale: ' +
    'edit it and leave this row as it was, or close it unsold and import again',
  same_file_imported:
    'sale {saleId} came from this same file, in another time zone or encoding: edit that sale, or close it first',
  overlaps_sale: 'sale {saleId} has this sku and overlaps these times: edit that sale, or close it first',
  imported_apart: 'was imported before as sale {saleId}, and a sheet makes a promotion only of new sales',

  // Warnings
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
