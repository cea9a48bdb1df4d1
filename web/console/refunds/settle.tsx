import { Problem, type Schemas } from 'qiang/client';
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

/**
 * The API takes a repeat of any earlier step as a success that changes nothing, since a provider's callbacks repeat. A
 * person must be told. A step that was added since the dialog opened counts, as that is what a lost answer leaves.
 */
function expectStep(before: Refund, status: Refund['status'], { reference }: { reference?: string }) {
  const isIt = (step: Refund['steps'][number]) =>
    step.status === status && step.reference === (reference ?? null);
  return ({ steps }: Refund): void => {
    if (steps.slice(before.steps.length).some(isIt)) return;
    const message = !steps.some(isIt)
      ? t('Nothing was recorded, since this refund has too many failures on record.')
      : status === 'completed'
        ? t(
            'Nothing was recorded: this reference has failed since, and the money is still owed. Another payment needs its own.',
          )
        : t('Nothing was recorded, since this refusal is on record already.');
    const errors = [
      { field: reference === undefined ? 'note' : 'reference', code: 'not_recorded', values: {}, message },
    ];
    throw new Problem({ code: 'invalid_state', status: 409, title: message, errors });
  };
}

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
        submit={({ note }) =>
          api
            .post('/v1/admin/refunds/{id}/fail', { id, body: { note, reference } })
            .then(expectStep(refund, 'failed', { reference }))
        }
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
        submit={(body) =>
          api
            .post('/v1/admin/refunds/{id}/complete', { id, body })
            .then(expectStep(refund, 'completed', body))
        }
      />
      <Action
        needs="POST refunds/{id}/fail"
        label={t('Refused')}
        title={title}
        note={t('The provider refused it. The money is still owed.')}
        fields={{ note: NOTE, reference: optional(is.exact(255), REFERENCE) }}
        submit={(body) =>
          api.post('/v1/admin/refunds/{id}/fail', { id, body }).then(expectStep(refund, 'failed', body))
        }
      />
    </>
  );
}
