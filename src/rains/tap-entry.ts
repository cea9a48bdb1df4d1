import type { Entry, Subject } from '../gate';
import { Win } from './rain.entities';

export const RAIN = 'rain';

export const rainSubject = (subjectId: string): Subject => ({ kind: RAIN, subjectId });

export type TapRequest = Pick<Win, 'round' | 'tap'>;

/** A tuple, because it may travel from a worker to the process that waits for it. */
export type TapWin = [id: string, amount: number, prize: number];

export type TapEntry = Entry<TapRequest>;

export const tapWinOf = ({ id, amount, prize }: Win): TapWin => [id, amount, prize];

export const partOf = ({ round, tap }: TapRequest) => `${round}.${tap}:`;
