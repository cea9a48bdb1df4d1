import { Logger } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import cluster from 'node:cluster';
import { AppModule, type AppOptions } from '../app.module';
import {
  configureHttp,
  Connections,
  createAdapter,
  ignoreOutage,
  JsonLogger,
  serveDocs,
  type Settings,
  SetupError,
  startTracing,
  withDeadline,
} from '../platform';
import { tuneHeap } from './heap';

/** Room for the burst of connections at the opening second. The kernel may cap it. */
const LISTEN_BACKLOG = 8_192;
const GOODBYE_TIMEOUT_MS = 6_000;

export interface Serving {
  url: string;
  /** Answers the requests that it has accepted, then lets go of the servers. */
  close(): Promise<void>;
}

export function createApp(settings: Settings, options: AppOptions): Promise<NestFastifyApplication> {
  // A failure to start is thrown and reported once, by the command.
  const nestOptions = { logger: false, abortOnError: false, bodyParser: false } as const;
  return NestFactory.create<NestFastifyApplication>(
    AppModule.forRoot(settings, options),
    createAdapter(settings),
    nestOptions,
  );
}

export async function serve(settings: Settings, options: AppOptions): Promise<Serving> {
  tuneHeap();
  const app = await createApp(settings, options);
  app.useLogger(new JsonLogger(settings.logLevel));
  const stopTracing = await startTracing(settings, options.role);
  const connections = new Connections(app.getHttpServer());
  await configureHttp(app, settings, options.role, connections);
  if (options.role !== 'worker') serveDocs(app);
  await app.init();
  // `listen` would do this too, and its failure would be blamed on the port.
  await app.getHttpAdapter().getInstance().ready();
  await app
    .listen({ host: settings.host, port: settings.port, backlog: LISTEN_BACKLOG })
    .catch((error: Error) => {
      throw new SetupError(`Cannot listen on HOST and PORT: ${error.message}`);
    });

  const url = await app.getUrl();
  if (cluster.worker) cluster.worker.send({ url });
  else new Logger('Qiang').log({ msg: 'listening', url, role: options.role });
  return {
    url,
    async close() {
      // Nest would stop its providers first, and the requests in flight need them.
      await connections.drain();
      await app.getHttpAdapter().close();
      // Clients wait for ever to say goodbye to a server that is away. What is left undone is safe in the journal.
      await withDeadline(app.close(), GOODBYE_TIMEOUT_MS, 'A server').catch(ignoreOutage);
      await stopTracing?.();
    },
  };
}
