import type { Type } from '@nestjs/common';
import type { Database } from '../database/database';
import type { Audit } from './audit';
import type { Tables } from './table';

/** All that a feature tells the shared machinery. `src/features.ts` lists them. */
export interface Feature {
  module: Type;
  tables?: Tables;
  audits?: Audit[];
  gauges?: Gauges[];
}

/** Gauges of the whole deployment, which are read from MySQL at each scrape. Each name gets the prefix `qiang_`. */
export interface Gauges<Provider = unknown> {
  help: Record<string, string>;
  /** The provider that `read` is given. */
  from: Type<Provider>;
  read(provider: Provider, database: Database): Promise<Record<string, number>>;
}
