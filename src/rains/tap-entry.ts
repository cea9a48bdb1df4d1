import type { Entry, Subject } from '../gate';
import { Win } from './rain.entities';

export const RAIN = 'rain';

export const rainSubject = (subjectId: string): Subject => ({ kind: RAIN, subjectId });

export type TapRequest = Pick<Win, 'round' | 'tap'> & {
  network?: string | null;
  /** It may not win now, and only asks whether it has won before. */
  isBarred?: true;
};

/** A tuple, because it may travel from a worker to the process that waits for it. */
export type TapWin = [id: string, amount: number, prize: number, coupon: number | null];

export type TapEntry = Entry<TapRequest>;

export const tapWinOf = ({ id, amount, prize, coupon }: Win): TapWin => [id, amount, prize, coupon];

export const partOf = ({ round, tap }: TapRequest) => `${round}.${tap}:`;
