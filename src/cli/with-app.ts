import type { INestApplicationContext } from '@nestjs/common';
import { userInfo } from 'node:os';
import { ActionLogService } from '../operations/operators';
import { Refusal, type Settings, statusOf } from '../platform';
import { createApp } from './serve';

/** For a command that uses the services, with no server running. */
export async function withApp<T>(
  settings: Settings,
  work: (app: INestApplicationContext) => Promise<T>,
): Promise<T> {
  const app = await createApp(settings, { role: 'api' });
  // It never listens.
  await app.init();
  return work(app).finally(() => app.close());
}

/** Puts a command's change into the action log, under the name of the system's user. */
export async function logged<T>(
  app: INestApplicationContext,
  intent: { route: string; params: object; body: unknown },
  change: () => Promise<T>,
): Promise<T> {
  const log = app.get(ActionLogService);
  const action = await log.begin({ operator: `cli:${systemUser()}`, method: 'CLI', ...intent });
  const result = await change();
  const code = result instanceof Refusal ? result.code : undefined;
  await log.complete(action, { status: statusOf(result), code });
  return result;
}

function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return String(process.getuid?.());
  }
}
