import { Column, Entity, PrimaryColumn } from 'typeorm';

/** What a sheet last said of a sale. An edit by hand does not change it. */
@Entity('imported_sales')
export class ImportedSale {
  @PrimaryColumn('varchar') saleId!: string;
  /** The sku without the leading zeros that a spreadsheet may drop. */
  @Column('varbinary') looseSku!: string;
  @Column('varbinary') fileDigest!: string;
  /** Its `SalePlanView`, as JSON text. */
  @Column('text') plan!: string;
}
