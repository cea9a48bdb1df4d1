export { RefusalTotals } from './refusal-totals';
export { ReportsModule } from './reports.module';
export { added, percentile, seriesOf, type Tally } from './series';
export { type SubjectName, SubjectsRepository } from './subjects.repository';
