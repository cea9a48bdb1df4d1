import { Core1798200000000 } from './1798200000000-core';

/** Every migration. TypeORM orders them by the timestamp that ends the class name. */
export const migrations = [Core1798200000000];
