export { csvHeader, csvLines, downloadHeaders, ReturnsCsv } from './csv';
export { ExportsModule } from './exports.module';
