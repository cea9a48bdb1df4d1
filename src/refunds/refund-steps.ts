import { Refusal, refuse, refuseField, type Result } from '../platform';
import type { Refund, RefundStep } from './refund.entity';

/** Bounds the steps of a host that reports each vain try with a note of its own. */
const MAX_STEPS = 100;

export type News = Pick<RefundStep, 'status' | 'reference' | 'note'>;

/** A refund that was paid to a wallet stores no step, so its completion is read from its own row. */
export function allSteps(refund: Refund, stored: RefundStep[] = []): RefundStep[] {
  const { status, reference, completedAt } = refund;
  if (status !== 'completed' || stored.at(-1)?.status === 'completed') return stored;
  return withStep(refund, stored, { status, reference, note: null }, completedAt);
}

export function withStep(refund: Refund, steps: RefundStep[], news: News, at: Date | null): RefundStep[] {
  const { id, userId, subjectId } = refund;
  return [...steps, { userId, subjectId, refundId: id, number: steps.length + 1, ...news, at }];
}

/** Whether the news is a new step. A repeat of any earlier step is not, or the money could be paid twice. */
export function isNewStep(refund: Refund, steps: RefundStep[], news: News): Result<boolean> {
  if (steps.some((step) => isRepeatOf(step, news))) return false;
  if (news.status === 'completed') return whyNotCompleted(refund, steps, news) ?? true;
  if (news.reference !== null && news.reference === refund.reference) return true;
  if (refund.status !== 'completed') return steps.length < MAX_STEPS;
  if (refund.reference === null) return refuse('invalid_state', 'The refund was paid to a wallet.');
  return refuse(
    'invalid_state',
    `The refund is completed. To undo that, name its reference, ${refund.reference}.`,
  );
}

function isRepeatOf(step: RefundStep, { status, reference, note }: News): boolean {
  return step.status === status && step.reference === reference && (reference !== null || step.note === note);
}

function whyNotCompleted({ status, reference }: Refund, steps: RefundStep[], news: News) {
  if (status === 'completed') {
    const how = reference === null ? 'to a wallet' : `with the reference ${reference}`;
    return new Refusal('refund_already_paid', { detail: `The refund was already paid ${how}.`, reference });
  }
  // A provider's callbacks come in any order, and its failure is the later word.
  if (steps.some((step) => step.reference === news.reference))
    return refuseField(
      'invalid_state',
      'reference',
      'reference_failed',
      'That reference was reported as failed. Another attempt needs its own.',
    );
  return undefined;
}
