export { Currency } from './currency';
export { MAX_FILE_BYTES } from './sheet';
export { SaleImports } from './sale-imports';
export { ImportQuery } from './spreadsheets.dto';
export { SpreadsheetsModule } from './spreadsheets.module';
export type { ImportView } from './spreadsheets.view';
