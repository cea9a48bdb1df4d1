export { RAFFLES } from './raffles.module';
