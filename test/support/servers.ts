import { MysqlServer, RedisServer } from '../../dist/src/cli/local';

/** Its time zone is not UTC, so that code which leans on the server's zone fails here first. */
export function startMysql(directory, options = {}) {
  return new MysqlServer({ directory, args: ['--default-time-zone=+08:00'], ...options }).start();
}

export function startRedis(directory, options = {}) {
  return new RedisServer({ directory, ...options }).start();
}
