export { freePort, isPortFree } from './free-port';
export { ManagedProcess } from './managed-process';
export { findMysql, MysqlServer } from './mysql-server';
export { findProgram, installPrograms } from './programs';
export { RedisServer } from './redis-server';
export { newSecret } from './secret';
