import { Inject, Injectable } from '@nestjs/common';
import { type Settings, SETTINGS, SetupError } from '../config/settings';
import { Database } from './database';
import type { Sql } from './sql';

/** Amounts are stored as bare minor units, so a database must keep the currency that it began with. */
@Injectable()
export class StoredCurrency {
  constructor(
    private readonly database: Database,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** The first process to start stores its `CURRENCY`, and every later one must have the same. */
  async requireSame({ storesFirst = true } = {}): Promise<void> {
    const { currency } = this.settings;
    const stored = await this.database
      .session(async (sql) => (await read(sql)) ?? (storesFirst ? storeFirst(sql, currency) : currency))
      .catch((error: Error) => {
        throw new SetupError(`Cannot compare CURRENCY with the database's. ${error.message}`);
      });
    if (stored !== currency)
      throw new SetupError(
        `CURRENCY must be ${stored}, because the amounts in the database at MYSQL_URL are. If they are not, see docs/reference/settings.md#the-currency.`,
      );
  }
}

async function read(sql: Sql): Promise<string | undefined> {
  return (await sql.values(`SELECT value FROM stored_settings WHERE name = 'CURRENCY'`))[0];
}

/** Returns the currency that was stored, which is another's if two processes start at once. */
async function storeFirst(sql: Sql, currency: string): Promise<string | undefined> {
  await sql.run(`INSERT IGNORE INTO stored_settings (name, value) VALUES ('CURRENCY', ?)`, [currency]);
  return read(sql);
}
