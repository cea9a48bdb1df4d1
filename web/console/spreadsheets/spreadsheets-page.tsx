import { t } from '../../common/language';
import type { Search } from '../forms/filters';
import { Heading } from '../parts/layout';
import { may } from '../rights';
import { ExportCard } from './export-card';
import { ImportCard } from './import-card';

export function SpreadsheetsPage({ search }: { search: Search }) {
  return (
    <>
      <Heading title={t('Spreadsheets')} />
      {may('POST sales/imports') && <ImportCard />}
      {may('GET exports/{report}') && <ExportCard search={search} />}
    </>
  );
}
