import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { ignoreNotFound } from 'qiang/client';
import { useEvent } from '../../common/hooks';
import { t } from '../../common/language';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';

const REFRESH_MS = 3_000;

export type Column<Row> = [heading: string, cell: (row: Row) => ComponentChildren, style?: string];

export interface Page<Row> {
  items: Row[];
  nextCursor: string | null;
}

interface Look<Row> {
  columns: Column<Row>[];
  empty?: string;
}

/** A row that keeps its place in the page keeps its focus too. */
const keyOf = (row: object) => ('id' in row ? row.id : 'userId' in row ? row.userId : undefined);

export function Table<Row extends object>({ columns, rows, empty }: Look<Row> & { rows: Row[] }) {
  if (rows.length === 0) return <p class="empty">{empty ?? t('Nothing here yet.')}</p>;
  return (
    <FittedTable>
      <thead>
        <tr>{columns.map(([heading, , style]) => (heading ? <th class={style}>{heading}</th> : <td />))}</tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(([heading, cell, style]) => (
              <td class={style} data-heading={heading || undefined}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </FittedTable>
  );
}

/** Where its columns do not fit side by side, each row becomes a block of labelled cells, so nothing is out of sight. */
function FittedTable({ children }: { children: ComponentChildren }) {
  const place = useRef<HTMLDivElement>(null);
  const table = useRef<HTMLTableElement>(null);
  const neededWidth = useRef(0);
  function fit(): void {
    if (!place.current || !table.current) return;
    const { classList, clientWidth } = place.current;
    // Trying the columns again at every refresh would shorten the page for a moment, and lose its scroll position.
    if (classList.contains('stacked') && clientWidth < neededWidth.current) return;
    classList.remove('stacked');
    if (table.current.offsetWidth <= clientWidth + 1) return;
    neededWidth.current = table.current.offsetWidth;
    classList.add('stacked');
  }
  useLayoutEffect(fit);
  useEvent('resize', fit);
  return (
    // Opening a cell's details changes its width too.
    <div class="table" ref={place} onToggleCapture={fit}>
      <table ref={table}>{children}</table>
    </div>
  );
}

type Load<Row> = (page: { limit: number; cursor?: string }) => Promise<Page<Row>>;

/** One of the API's lists, a page at a time. */
export function List<Row extends object>({
  load,
  limit = 20,
  ...look
}: Look<Row> & { load: Load<NoInfer<Row>>; limit?: number }) {
  const [cursors, setCursors] = useState<string[]>([]);
  const cursor = cursors.at(-1);
  const { data, problem } = useResource(() => load({ limit, cursor }), REFRESH_MS, cursor);
  const goBack = () => setCursors(cursors.slice(0, -1));
  // The last row of a later page may leave the list, which is not empty for that.
  const isPastTheEnd = cursor !== undefined && data?.items.length === 0;
  useEffect(() => void (isPastTheEnd && goBack()), [isPastTheEnd, cursor]);
  const next = data?.nextCursor;
  return (
    <>
      <Unread problem={problem} />
      {data && !isPastTheEnd ? (
        <Table rows={data.items} {...look} />
      ) : (
        !problem && <p class="empty">{t('Loading…')}</p>
      )}
      {(next || cursor) && (
        <div class="row pager">
          <button aria-disabled={!cursor} onClick={goBack}>
            {t('Previous')}
          </button>
          <button aria-disabled={!next} onClick={() => next && setCursors([...cursors, next])}>
            {t('Next')}
          </button>
        </div>
      )}
    </>
  );
}

/** For a search by id. */
export async function pageOfOne<Row>(finding: Promise<Row>): Promise<Page<Row>> {
  const row = await finding.catch(ignoreNotFound);
  return { items: row ? [row] : [], nextCursor: null };
}
