import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count, time } from '../../common/format';
import { t, word } from '../../common/language';
import { useResource } from '../../common/resource';
import { SubjectLink } from './subject-link';

const REASONS: Partial<Record<string, string>> = {
  not_started: t('They came before it opened.'),
  ended: t('They came after it had ended.'),
  paused: t('It was paused when they tried.'),
  sold_out: t('Nothing was left when they tried.'),
  limit_reached: t('They asked for more than their limit allows.'),
  blocked: t('They were on the blocklist.'),
  rate_limited: t('They tried too often in a short time.'),
  pass_required: t('They had no valid pass from the waiting room.'),
  not_eligible: t('It was for a group that they are not in.'),
  not_a_recipient: t('The packet was for other people.'),
  wrong_passphrase: t('They gave a wrong passphrase.'),
  challenge_required: t('They had not solved the challenge.'),
  challenge_failed: t('Their solution of the challenge was wrong or too old.'),
  raffle_only: t('They tried to buy in a raffle, which takes tickets.'),
  not_sold_out: t('They asked to wait while units were left.'),
  price_changed: t('The price was not the one that they had seen.'),
  purchase_in_progress: t('They had another purchase in progress.'),
  too_many_attempts: t('They had given up or tried again too many times.'),
  validation_failed: t('Their request was not valid.'),
};

export const reasonText = (code: string) => REASONS[code] ?? word(code);

/** Nothing for a refusal that was given once. */
export const timesText = (times: number | null, firstAt: string | null) =>
  times && times > 1 && firstAt
    ? t('{count} times since {time}', { count: count(times), time: time(firstAt) })
    : '';

function ShedLine({ shed }: { shed: Schemas['AttemptView'] }) {
  const { kind, subjectId, title, code, firstAt, lastAt } = shed;
  return (
    <li>
      {kind && subjectId ? <SubjectLink kind={kind} id={subjectId} title={title} /> : t('Elsewhere')}
      {` · ${word(code)} × ${count(shed.count)} · ${time(firstAt)} – ${time(lastAt)}`}
    </li>
  );
}

/** Says where the timeline may lack a refusal. */
export function ShedNotice({ userId }: { userId: string }) {
  const { data } = useResource(
    () => api.get('/v1/admin/users/{userId}/attempts', { userId, query: { limit: 1 } }),
    3_000,
  );
  if (!data?.shed.length) return null;
  return (
    <details class="notice doubt">
      <summary>
        {t('Under load, some refusals were counted without their users. Theirs may be among them.')}
      </summary>
      <ul>
        {data.shed.map((shed) => (
          <ShedLine shed={shed} />
        ))}
      </ul>
    </details>
  );
}
