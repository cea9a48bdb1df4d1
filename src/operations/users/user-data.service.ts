import { Injectable } from '@nestjs/common';
import { Database, fromJsonText, present, refuse, type Result, Sql } from '../../platform';
import { withoutOthers } from './anonymise';
import { type MentioningTable, MENTIONS, searchFor } from './mentions';
import { MentionsRepository } from './mentions.repository';
import { PersonalRowsRepository } from './personal-rows.repository';
import { UserDataView } from './users.view';

const MAX_ROWS_PER_TABLE = 20_000;
const JSON_COLUMNS = ['metadata', 'recipients', 'request', 'handout', 'address'];

/** Of `packets`, the user's own are the ones that they sent. */
const NAMES: Record<MentioningTable, string> = {
  events: 'events',
  actions: 'actions',
  packets: 'packet_recipients',
};

@Injectable()
export class UserDataService {
  constructor(
    private readonly database: Database,
    private readonly rows: PersonalRowsRepository,
    private readonly mentions: MentionsRepository,
  ) {}

  find(userId: string): Promise<Result<UserDataView>> {
    return this.database.snapshot(async (sql) => {
      const records = await this.rows.read(sql, userId, MAX_ROWS_PER_TABLE + 1);
      for (const row of Object.values(records).flat() as Record<string, unknown>[])
        for (const column of JSON_COLUMNS)
          if (column in row) row[column] = fromJsonText(row[column] as string | null);
      for (const table of Object.keys(MENTIONS) as MentioningTable[])
        records[NAMES[table]] = await this.mentionsIn(sql, table, userId);

      const large = Object.keys(records).find((name) => present(records[name]).length > MAX_ROWS_PER_TABLE);
      if (large)
        return refuse(
          'invalid_state',
          `The user has more than ${MAX_ROWS_PER_TABLE} rows in ${large}. Use the exports.`,
        );
      return { userId, records: withoutOthers(records, userId) as typeof records };
    });
  }

  private async mentionsIn(sql: Sql, table: MentioningTable, userId: string): Promise<object[]> {
    const search = searchFor(userId, userId);
    const shown: object[] = [];
    for (
      let position: string | undefined = '';
      position !== undefined && shown.length <= MAX_ROWS_PER_TABLE;
    ) {
      const { keys, end } = await this.mentions.scan(sql, table, position, search);
      for (const key of keys)
        shown.push(
          ...MENTIONS[table].show(present(await this.mentions.read(sql, table, key, search)), userId),
        );
      position = end;
    }
    return shown;
  }
}
