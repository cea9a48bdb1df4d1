export { RAINS, RainsModule } from './rains.module';
export { RainsService } from './rains.service';
