export { asText } from './as-text';
export { SaleImportsService } from './sale-imports.service';
export { MAX_FILE_BYTES } from './sheet';
export { ImportQuery } from './spreadsheets.dto';
export { SpreadsheetsModule } from './spreadsheets.module';
export { type ImportedSaleView, ImportView, type SalePlanView, SheetWarningView } from './spreadsheets.view';
