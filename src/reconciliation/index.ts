export { ReconciliationModule } from './reconciliation.module';
export { audit } from './audit';
export { AuditQuery } from './audit.dto';
