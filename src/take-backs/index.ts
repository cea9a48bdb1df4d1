export { TAKE_BACKS } from './take-backs.module';
