import type { Schemas } from 'qiang/client';
import { api, LONG_WORK_MS } from '../../common/api';
import { MISTAKES } from '../../common/explain';
import { count, money } from '../../common/format';
import { t } from '../../common/language';
import { spellOut } from '../../common/unseen';
import { Action } from '../forms/action';
import { type Field, Labelled } from '../forms/fields';
import { is, Wrong } from '../forms/kinds';

export type TakenBack = Schemas['TakeBackView'];

function userList(userIds: string[]): Field<string[]> {
  return {
    draw: (name, mistakes) => (
      <Labelled label={t('User ids, one to a line')} wide mistake={mistakes[name]}>
        {(wiring) => (
          <textarea
            {...wiring}
            name={name}
            rows={12}
            spellcheck={false}
            defaultValue={userIds.map(spellOut).join('\n')}
          />
        )}
      </Labelled>
    ),
    read(name, form, mistakes) {
      const lines = (form.elements.namedItem(name) as HTMLTextAreaElement).value.split('\n');
      const ids = lines.flatMap((line) => (line.trim() ? is.userId.parse(line.trim()) : []));
      mistakes[name] =
        ids.length === 0 ? MISTAKES.required() : ids.find((id) => id instanceof Wrong)?.message;
      return ids as string[];
    },
  };
}

interface Props {
  of: 'rains' | 'packets';
  id: string;
  userIds?: string[];
  onDone: (result: TakenBack) => void;
}

export function TakeBack({ of, id, userIds = [], onDone }: Props) {
  return (
    <Action
      needs={`POST ${of}/{id}/take-back`}
      label={t('Take back')}
      tone="danger"
      title={t('Block users and take back their winnings')}
      note={t('What they have left of their unripe winnings here goes back to the sender. That is final.')}
      fields={{ userIds: userList(userIds) }}
      submit={(body) =>
        api.post(`/v1/admin/${of}/{id}/take-back`, { id, body, timeoutMs: LONG_WORK_MS }).then(onDone)
      }
    />
  );
}

export function TakenBackNote({ result }: { result?: TakenBack }) {
  if (!result) return null;
  const values = {
    blocked: count(result.blocked),
    amount: money(result.amount),
    wallets: count(result.wallets),
  };
  return (
    <p role="status">{t('Newly blocked: {blocked}. Taken back: {amount}. Wallets: {wallets}.', values)}</p>
  );
}
