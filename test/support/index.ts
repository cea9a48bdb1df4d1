export { Client } from './client';
export { DevProcess } from './dev-process';
export { beforeMoment, countBy, eventually, inSeconds, outcomeOf, rush, sum, tally, unique } from './helpers';
export { useQiang } from './qiang';
export { startMysql, startRedis } from './servers';
export * from './vitess';
