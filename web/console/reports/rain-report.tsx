import { useState } from 'preact/hooks';
import { api, LONG_WORK_MS } from '../../common/api';
import { count, money } from '../../common/format';
import { t } from '../../common/language';
import { Facts } from '../parts/layout';
import { type TakenBack, TakenBackNote } from '../users/take-back';
import { FarmSigns } from './farm-signs';
import { Funnel, refusalsFact, ReportCard, totalOf } from './report-card';
import { SeriesChart } from './series-chart';

export function RainReport({ id, status }: { id: string; status: string }) {
  const load = () => api.get('/v1/admin/rains/{id}/report', { id, timeoutMs: LONG_WORK_MS });
  const [takenBack, setTakenBack] = useState<TakenBack>();
  return (
    <ReportCard load={load} hasEnded={status === 'ended'}>
      {({ wins, winners, misses, refusals, prizes, series, ...report }) => (
        <>
          <Funnel
            steps={[
              [t('Taps'), wins + misses + totalOf(refusals), 'removed'],
              [t('Wins'), wins, 'available'],
              [t('Winners'), winners, 'sold'],
            ]}
          />
          <Facts
            facts={[
              [t('Won'), `${money(report.wonAmount)} / ${money(report.amount)}`],
              [t('Paid back'), money(report.refundedAmount)],
              [t('Taken back'), report.takenBackAmount > 0 && money(report.takenBackAmount)],
              [
                t('Prizes'),
                prizes.length > 0 &&
                  prizes.map((prize) => (
                    <div>{`${prize.title} ${count(prize.wonCount)} / ${count(prize.count)}`}</div>
                  )),
              ],
              refusalsFact(refusals),
            ]}
          />
          <SeriesChart
            starts={series}
            stepSeconds={report.stepSeconds}
            lines={[[t('Wins'), 'available', series.map((point) => point.wins)]]}
          />
          <FarmSigns id={id} report={report} onTakenBack={setTakenBack} />
          <TakenBackNote result={takenBack} />
        </>
      )}
    </ReportCard>
  );
}
