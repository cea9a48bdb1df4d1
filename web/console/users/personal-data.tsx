import { useState } from 'preact/hooks';
import type { Problem } from 'qiang/client';
import { api, LONG_WORK_MS } from '../../common/api';
import { useTask } from '../../common/hooks';
import { t } from '../../common/language';
import { Alert, Failure, Success, Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { saveFile } from '../../common/save-file';
import { spellOut } from '../../common/unseen';
import { Action } from '../forms/action';
import { Card } from '../parts/layout';

const POLL_MS = 1_000;

const OBSTACLES: Partial<Record<string, string>> = {
  blocked: t('The user is blocked.'),
  balance: t('Their wallet is not empty.'),
  open_order: t('An order or a top-up of theirs awaits payment.'),
  money_owed: t('They are owed a refund or a payout.'),
  live_part: t('They have a part in something that has not ended.'),
  not_found: t('Nothing names this user.'),
};

export function PersonalDataCard({ userId }: { userId: string }) {
  const { run, busy, problem } = useTask();
  const [outcome, setOutcome] = useState<{ erasureId?: string; reasons?: string[] }>({});

  const download = async () => {
    const data = await api.get('/v1/admin/users/{userId}/data', { userId, timeoutMs: LONG_WORK_MS });
    saveFile('user-data.json', new Blob([JSON.stringify(data, null, 2)]));
  };
  const erase = () =>
    api.post('/v1/admin/users/{userId}/erasure', { userId, timeoutMs: LONG_WORK_MS }).then(
      ({ id }) => setOutcome({ erasureId: id }),
      (refusal: Problem) => {
        const reasons = refusal.code === 'not_found' ? ['not_found'] : refusal.reasons;
        if (!reasons) throw refusal;
        setOutcome({ reasons });
      },
    );
  const buttons = (
    <>
      <button aria-disabled={busy} onClick={() => run(download)}>
        ↓ {t('All their data')}
      </button>
      <Action
        needs="POST users/{userId}/erasure"
        label={t('Erase')}
        tone="danger"
        title={t('Erase {userId}?', { userId: spellOut(userId) })}
        note={t(
          'Their id becomes a random alias, and their details and greetings are removed. This cannot be undone.',
        )}
        submit={erase}
      />
    </>
  );
  return (
    <Card title={t('Personal data')} aside={buttons}>
      <Failure problem={problem} />
      {outcome.reasons && <NothingErased reasons={outcome.reasons} />}
      {outcome.erasureId && <ErasureStatus id={outcome.erasureId} />}
    </Card>
  );
}

function NothingErased({ reasons }: { reasons: string[] }) {
  return (
    <Alert>
      {[t('Nothing was erased.'), ...reasons.map((reason) => OBSTACLES[reason] ?? reason)].join(' ')}
    </Alert>
  );
}

function ErasureStatus({ id }: { id: string }) {
  const { data, problem } = useResource(() => api.get('/v1/admin/erasures/{id}', { id }), POLL_MS, id);
  if (data?.status === 'done') return <Success>{t('The user is erased.')}</Success>;
  if (data?.status === 'not_found') return <NothingErased reasons={['not_found']} />;
  return problem ? (
    <Unread problem={problem} />
  ) : (
    <p role="status">{t('The erasure is running. You may leave this page.')}</p>
  );
}
