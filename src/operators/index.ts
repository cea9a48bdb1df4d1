export { ActionLog } from './action-log';
export { OperatorsModule } from './operators.module';
