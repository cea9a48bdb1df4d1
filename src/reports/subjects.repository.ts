import { Injectable } from '@nestjs/common';
import { byId, declaredTables, type RushKindName, type Sql } from '../platform';

export interface SubjectName {
  id: string;
  kind: RushKindName;
  title: string | null;
}

@Injectable()
export class SubjectsRepository {
  /** Those of these ids that name a sale, a packet or a rain, by id. */
  async among(sql: Sql, ids: string[]): Promise<Map<string, SubjectName>> {
    const reads = declaredTables().flatMap(({ name, rush }) =>
      rush
        ? sql.rowsIn<SubjectName>(
            `SELECT id, '${rush.kind}' AS kind, ${rush.title} AS title FROM ${name} WHERE id IN (?)`,
            ids,
          )
        : [],
    );
    return byId((await Promise.all(reads)).flat());
  }
}
