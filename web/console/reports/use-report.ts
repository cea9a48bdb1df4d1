import { useRef, useState } from 'preact/hooks';
import type { Problem } from 'qiang/client';
import { toProblem, useEvent } from '../../common/hooks';
import { CHANGED } from '../../common/resource';
import { type Dated, dated } from './as-of';

/**
 * A report reads many rows, so it is never polled. Once asked for, it is made again after each change on the page, and
 * the last one shows meanwhile.
 */
export function useReport<Report extends object>(load: () => Promise<Report>) {
  const [state, setState] = useState<{ report?: Dated<Report>; problem?: Problem; busy?: boolean }>({});
  const asks = useRef(0);
  async function make(): Promise<void> {
    const ask = ++asks.current;
    setState(({ report }) => ({ report, busy: true }));
    const outcome = await dated(load).then(
      (report) => ({ report }),
      (error: unknown) => ({ problem: toProblem(error) }),
    );
    if (ask === asks.current) setState(({ report }) => ({ report, ...outcome }));
  }
  useEvent(CHANGED, () => void (asks.current > 0 && make()));
  return { ...state, make: () => void make() };
}
