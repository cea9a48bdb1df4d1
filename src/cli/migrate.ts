export { applyMigrations as migrate } from '../platform';
