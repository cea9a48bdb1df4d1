import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { count } from '../../common/format';
import { t, word } from '../../common/language';
import { Failure } from '../../common/notice';
import { Bar, Card } from '../parts/layout';
import { MakeReport } from './as-of';
import { useReport } from './use-report';

interface Props<Report> {
  load: () => Promise<Report>;
  hasEnded: boolean;
  children: (report: Report) => ComponentChildren;
}

/** A report reads every row of its subject, so until the end it is made only when asked for. */
export function ReportCard<Report extends object>({ load, hasEnded, children }: Props<Report>) {
  const state = useReport(load);
  useEffect(() => void (hasEnded && state.make()), [hasEnded]);
  return (
    <Card title={t('Report')} aside={<MakeReport {...state} />}>
      <Failure problem={state.problem} />
      {state.report && children(state.report)}
    </Card>
  );
}

/** Each step is shown as a share of the widest. */
export function Funnel({ steps }: { steps: [label: string, count: number, style: string][] }) {
  const total = Math.max(...steps.map(([, number]) => number));
  return (
    <div class="funnel">
      {steps.map(([label, number, style]) => (
        <>
          <span>{label}</span>
          <Bar parts={[[style, number]]} total={total} />
          <b class="number">{count(number)}</b>
        </>
      ))}
    </div>
  );
}

export function refusalsFact(refusals: Record<string, number>): [string, ComponentChildren] {
  const lines = Object.entries(refusals).map(([code, number]) => (
    <div>{`${word(code)}: ${count(number)}`}</div>
  ));
  return [t('Refusals, at least'), lines.length > 0 && lines];
}

export const totalOf = (refusals: Record<string, number>) =>
  Object.values(refusals).reduce((sum, each) => sum + each, 0);
