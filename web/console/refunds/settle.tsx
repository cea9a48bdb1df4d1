import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { money } from '../../common/format';
import { t } from '../../common/language';
import { spellOut } from '../../common/unseen';
import { Action } from '../forms/action';
import { optional, required } from '../forms/fields';
import { is } from '../forms/kinds';

export type Refund = Schemas['RefundView'];

const NOTE = required(is.text(500), { label: t('Note'), wide: true });
const REFERENCE = { label: t('The provider’s reference'), wide: true };

export function carrierOf({ automatic, givenUpAt, madeAtProvider }: Refund): string | false {
  if (madeAtProvider) return t('Made at the provider');
  return automatic && (givenUpAt ? t('Qiang has given up') : t('Qiang pays it back'));
}

export function Settle({ refund }: { refund: Refund }) {
  const { id, status, automatic, givenUpAt } = refund;
  return (
    <>
      {automatic && status !== 'completed' && (
        <Action
          needs="POST refunds/{id}/retry"
          label={t('Try again')}
          title={t('The refund of {amount} to {userId}', namesOfRefund(refund))}
          note={t('Qiang asks the provider again now. Do not also pay it by hand.')}
          submit={() => api.post('/v1/admin/refunds/{id}/retry', { id })}
        />
      )}
      {(!automatic || givenUpAt) && <SettleByHand refund={refund} />}
    </>
  );
}

export const namesOfRefund = ({ userId, amount }: Refund) => ({
  userId: spellOut(userId),
  amount: money(amount),
});

/** Records what a provider said of a refund. */
function SettleByHand({ refund }: { refund: Refund }) {
  const { id, status, reference } = refund;
  const names = namesOfRefund(refund);
  const title = t('The refund of {amount} to {userId}', names);
  // Money in a wallet has no reference, and cannot fail.
  if (status === 'completed')
    return reference === null ? null : (
      <Action
        needs="POST refunds/{id}/fail"
        label={t('Failed after all')}
        title={title}
        note={t('This records that {reference} never reached {userId}. {amount} is owed again.', {
          reference,
          ...names,
        })}
        fields={{ note: NOTE }}
        submit={({ note }) => api.post('/v1/admin/refunds/{id}/fail', { id, body: { note, reference } })}
      />
    );
  return (
    <>
      <Action
        needs="POST refunds/{id}/complete"
        label={t('Paid back')}
        title={title}
        note={t('This records that {userId} has received {amount}.', names)}
        fields={{ reference: required(is.exact(255), REFERENCE) }}
        submit={(body) => api.post('/v1/admin/refunds/{id}/complete', { id, body })}
      />
      <Action
        needs="POST refunds/{id}/fail"
        label={t('Refused')}
        title={title}
        note={t('The provider refused it. The money is still owed.')}
        fields={{ note: NOTE, reference: optional(is.exact(255), REFERENCE) }}
        submit={(body) => api.post('/v1/admin/refunds/{id}/fail', { id, body })}
      />
    </>
  );
}
