import { Injectable } from '@nestjs/common';
import { byId, chunks, distinct, type Sql, type Tx } from '../../platform';
import { fromText } from './as-text';
import { ImportedSale } from './imported-sale.entity';

const SKUS_PER_QUERY = 1_000;
const ROWS_PER_INSERT = 500;
const COLUMNS = `s.id, s.promotionId, s.sku, s.perUserLimit, s.startsAt, s.endsAt, s.closedAt, s.taken - s.returned AS held, i.fileDigest, i.plan`;

export interface SaleRow {
  id: string;
  promotionId: string | null;
  promotionLimit: number | null;
  sku: string;
  perUserLimit: number;
  startsAt: Date;
  endsAt: Date;
  closedAt: Date | null;
  /** Units sold or awaiting payment. */
  held: number;
  fileDigest: string | null;
  plan: string | null;
}

/** Saving a sheet again turns the sku 00123 into 123, and that must not make it another product. */
export const looseSku = (sku: string): string => fromText(sku).replace(/^0+(?=\d+$)/, '');

/** Version 0.1.0 stored a sku with the marks that protect it as text. */
const spellingsOf = (sku: string) => [looseSku(sku), `'${sku}`, `="${sku}"`];

@Injectable()
export class SaleImportsRepository {
  /** Imports run one at a time, so each sees all the sales of those before it. The lock ends with the commit. */
  async takeTurn(tx: Tx): Promise<void> {
    await tx.run('INSERT INTO import_lock (id) VALUES (1) ON DUPLICATE KEY UPDATE id = VALUES(id)');
  }

  /** The imported sales of these products, and the others that have not ended. */
  async salesOf(sql: Sql, skus: string[]): Promise<SaleRow[]> {
    const statement = `SELECT ${COLUMNS} FROM imported_sales i JOIN sales s ON s.id = i.saleId WHERE i.looseSku IN (?)
      UNION ALL SELECT ${COLUMNS} FROM sales s LEFT JOIN imported_sales i ON i.saleId = s.id
      WHERE s.sku IN (?) AND i.saleId IS NULL AND s.endsAt > ?`;
    const found: SaleRow[][] = [];
    for (const some of chunks(distinct(skus), SKUS_PER_QUERY))
      found.push(await sql.rows(statement, [some.flatMap(spellingsOf), some, sql.now]));
    const promotionIds = distinct(found.flat().flatMap(({ promotionId }) => promotionId ?? []));
    const select = 'SELECT id, perUserLimit FROM promotions WHERE id IN (?)';
    const promotions = byId(
      await sql.rowsIn<{ id: string; perUserLimit: number | null }>(select, promotionIds),
    );
    return found.flat().map((row) => ({
      ...row,
      promotionLimit: promotions.get(row.promotionId ?? '')?.perUserLimit ?? null,
    }));
  }

  async lockPlan(tx: Tx, saleId: string): Promise<string | undefined> {
    const select = 'SELECT plan FROM imported_sales WHERE saleId = ? FOR UPDATE';
    return (await tx.rows<Pick<ImportedSale, 'plan'>>(select, [saleId]))[0]?.plan;
  }

  async updatePlan(tx: Tx, saleId: string, plan: string, fileDigest: string): Promise<void> {
    await tx.run('UPDATE imported_sales SET plan = ?, fileDigest = ? WHERE saleId = ?', [
      plan,
      fileDigest,
      saleId,
    ]);
  }

  queueInsert(tx: Tx, records: ImportedSale[]): void {
    for (const some of chunks(records, ROWS_PER_INSERT)) tx.queueInsert(ImportedSale, some);
  }
}
