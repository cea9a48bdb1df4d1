import { api, LONG_WORK_MS } from '../../common/api';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { Action } from '../forms/action';
import { checkbox } from '../forms/fields';
import type { Sale } from './sale-list';

interface Props {
  of: 'sales' | 'promotions';
  subject: Pick<Sale, 'id' | 'title' | 'status' | 'pausedAt'> &
    Partial<Pick<Sale, 'ownPausedAt' | 'promotionPausedAt'>>;
}

/** Pause or resume, and close. */
export function Switches({ of, subject }: Props) {
  const { id } = subject;
  return (
    <>
      {subject.status !== 'ended' && <PauseOrResume of={of} subject={subject} />}
      <Action
        needs={`POST ${of}/{id}/close`}
        label={t('Close')}
        tone="danger"
        title={t('Close “{title}”?', { title: titleOf(subject) })}
        note={t('This is final: a closed sale cannot be opened again.')}
        fields={{ cancelUnpaid: checkbox({ label: t('Also cancel unpaid orders') }) }}
        submit={(body) => api.post(`/v1/admin/${of}/{id}/close`, { id, body, timeoutMs: LONG_WORK_MS })}
      />
    </>
  );
}

function PauseOrResume({ of, subject }: Props) {
  const { id } = subject;
  const title = titleOf(subject);
  return (of === 'sales' ? subject.ownPausedAt : subject.pausedAt) ? (
    <Action
      needs={`POST ${of}/{id}/resume`}
      label={t('Resume')}
      title={t('Resume “{title}”?', { title })}
      note={resumeNote({ of, subject })}
      submit={() => api.post(`/v1/admin/${of}/{id}/resume`, { id })}
    />
  ) : (
    <Action
      needs={`POST ${of}/{id}/pause`}
      label={t('Pause')}
      title={t('Pause “{title}”?', { title })}
      note={t('No order is made until you resume.')}
      submit={() => api.post(`/v1/admin/${of}/{id}/pause`, { id })}
    />
  );
}

function resumeNote({ of, subject }: Props): string {
  if (subject.promotionPausedAt) return t('It stays paused until its promotion is resumed.');
  const note =
    subject.status === 'scheduled' ? t('It will open at its start.') : t('Buyers can order again at once.');
  return of === 'sales' ? note : `${note} ${t('A sale that was paused by itself stays paused.')}`;
}
