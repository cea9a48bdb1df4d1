import type { SubjectName } from '../reports';
import type { Refusals } from './attempts.repository';

/** The refusals with one code at one subject. */
export class AttemptView {
  /** A sale, packet or rain. A raffle is a sale, and a waiting room has its sale's id. It is `null` only in `shed`. */
  subjectId!: string | null;
  kind!: 'sale' | 'packet' | 'rain' | null;
  /** The subject's title, or a packet's greeting. */
  title!: string | null;
  code!: string;
  count!: number;
  firstAt!: Date;
  lastAt!: Date;
}

export class AttemptsView {
  /** The latest first. */
  items!: AttemptView[];
  nextCursor!: string | null;
  /** Refusals of these seven days that were counted without their users, under load: the latest 20 kinds. This user's may be among them. */
  shed!: AttemptView[];
}

export function attemptView(refusals: Refusals, subject: SubjectName | undefined): AttemptView {
  const { code, count, firstAt, lastAt } = refusals;
  const { id: subjectId = null, kind = null, title = null } = subject ?? {};
  return { subjectId, kind, title, code, count, firstAt, lastAt };
}
