export { MAX_LIFE_SECONDS } from './rehearsals.dto';
export { REHEARSALS } from './rehearsals.module';
export type { NewRehearsalView, RehearsalOrderView, RehearsalView, VitalsView } from './rehearsals.view';
export { type Strain, StrainMeter } from './strain-meter';
