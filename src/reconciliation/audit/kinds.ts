import { FEATURES } from '../../features';
import { type Audit, distinct } from '../../platform';

export const AUDITS = FEATURES.flatMap(({ audits = [] }) => audits);
export const KINDS = distinct(AUDITS.map(({ kind }) => kind));

type List = 'rules' | 'ids' | 'growing' | 'changed' | 'targeted' | 'live' | 'unsettled';

/** What the features declare, together: for one kind, or for all. */
export function declared<Name extends List>(name: Name, kind?: string): NonNullable<Audit[Name]> {
  const audits = AUDITS.filter((audit) => audit.kind === (kind ?? audit.kind));
  return audits.flatMap((audit): unknown[] => audit[name] ?? []) as NonNullable<Audit[Name]>;
}

export const RULES = KINDS.flatMap((kind) => declared('rules', kind)).map(({ name }) => name);

/** The kinds of which the audit can be asked for one subject. */
export const NAMED_KINDS = AUDITS.flatMap(({ kind, table }) => (table ? { kind, table } : []));
