export { freePort, isPortFree } from './free-port';
export { ManagedProcess } from './managed-process';
export { MysqlServer, type MysqlServerOptions } from './mysql-server';
export { findProgram, installPrograms } from './programs';
export { QiangProcess, type QiangProcessOptions, runQiang } from './qiang-process';
export { RedisServer, type RedisServerOptions } from './redis-server';
export { newSecret } from './secret';
export { TemporaryDirectory } from './temporary-directory';
