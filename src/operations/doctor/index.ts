export { DoctorModule } from './doctor.module';
export { examine } from './examination';
export type { DoctorView } from './doctor.view';
