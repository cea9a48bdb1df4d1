import type { Invariant } from './invariant';

/** How one kind of subject is audited. Several features may add to the same kind. */
export interface Audit {
  kind: string;
  /** The subjects' table. With it, the audit can be asked for one of them, as `<kind>Id`. */
  table?: string;
  rules?: Invariant[];
  /** Indexed columns that hold its ids. The full audit goes through them all, and so finds rows whose subject is missing. */
  ids?: [table: string, column: string, where?: string][];
  /** A table of its rows that wallets' entries name, and the entries' column. The full audit finds those that are missing. */
  paidFor?: [table: string, column: string];
  /** The tables that `changed` reads. A change adds a row to one, or is made to something unsettled, so no write need announce itself. */
  growing?: string[];
  /** SELECTs of the subjects that have changed, written with `newIn`. `:saleIds` are the changed sales, and so for each earlier kind. */
  changed?: string[];
  /** SELECTs of the subjects that operators' actions with these `:targets` were about. */
  targeted?: string[];
  /** SELECTs of those of `:ids` that had not ended by `:since`. */
  live?: string[];
  /** SELECTs of those of `:ended` that can still change by themselves. */
  unsettled?: string[];
}

/** The rows that were added in the period at hand, as `t`. Ids start with their creation time, so two ids are a period. */
export const newIn = (table: string, joins = '') =>
  `${table} t FORCE INDEX (PRIMARY) ${joins} WHERE t.id >= :from AND t.id < :before`;
