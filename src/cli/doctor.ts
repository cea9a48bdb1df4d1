import { Logger } from '@nestjs/common';
import { examine } from '../operations/doctor';
import {
  Durability,
  Redis,
  RedisProof,
  type Settings,
  SetupError,
  StoredCurrency,
  Subscriber,
} from '../platform';
import { adaptersFor } from '../providers';
import { withDatabase } from './with-database';

/** Prints what it finds, and returns whether all is well. It needs no running Qiang, except to try `PUBLIC_URL`. */
export async function printDiagnosis(settings: Settings): Promise<boolean> {
  Logger.overrideLogger(false);
  const { ok, diagnoses } = await examine({
    settings,
    checkMysql: () => checkMysql(settings),
    checkRedis: () => checkRedis(settings),
    // One call needs no budget, and so no MySQL.
    providers: adaptersFor(settings).map((each) => ({
      ...each,
      open: () => each.open(() => Promise.resolve()),
    })),
  });
  for (const { status, subject, message } of diagnoses)
    console.log(`${status.padEnd(8)} ${subject.padEnd(11)} ${message}`);
  console.log(ok ? '\nNothing has failed.' : '\nMend what has failed, and run this again.');
  return ok;
}

function checkMysql(settings: Settings): Promise<void> {
  return withDatabase(settings, async (database, source) => {
    const durability = new Durability(source, settings);
    await durability.onModuleInit().finally(() => durability.onModuleDestroy());
    await database.probe();
    await new StoredCurrency(database, settings).requireSame({ storesFirst: false });
  });
}

/** Takes Redis through the steps of a process's start, which throw what is wrong with it. */
async function checkRedis(settings: Settings): Promise<void> {
  const redis = new Redis(settings, `${settings.redisPrefix}:doctor`);
  const proof = new RedisProof(redis, new Subscriber(redis));
  try {
    await redis.onModuleInit();
    await proof.onApplicationBootstrap();
    const flaw = await proof.findFlaw();
    if (flaw) throw new SetupError(`${flaw.message} Check REDIS_URL, and the server there.`);
  } finally {
    proof.onModuleDestroy();
    redis.onApplicationShutdown();
  }
}
