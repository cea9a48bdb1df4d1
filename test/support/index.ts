export { Client } from './client';
export { countBy, eventually, inSeconds, outcomeOf, rush, sum, tally, unique } from './helpers';
export { useQiang } from './qiang';
export { startMysql, startRedis } from './servers';
