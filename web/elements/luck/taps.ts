import { useContext, useRef, useState } from 'preact/hooks';
import type { Problem, Schemas } from 'qiang/client';
import { toProblem } from '../../common/hooks';
import { useKept } from '../core/kept';
import { announceChange, ReadersContext, useReading } from '../core/reading';
import { emit, useShop } from '../core/shop';
import type { Solver } from './solution';

export type Win = Schemas['WinView'];
export type RainView = Schemas['PublicRainView'];

const KEPT_MS = 86_400_000;

/** The user's wins: those that Qiang lists, and those that taps have brought since. */
export function useWins(id: string) {
  const { asUser, user, host } = useShop();
  const readers = useContext(ReadersContext);
  const { data: listed } = useReading(async () =>
    user
      ? (await asUser((client) => client.get('/v1/rains/{id}/wins', { id, query: { limit: 500 } }))).items
      : [],
  );
  const [fresh, setFresh] = useState<Win[]>([]);
  function addWin(win: Win) {
    setFresh((before) => [...before, win]);
    emit(host, 'qiang-win', win);
    announceChange(readers);
  }
  return { wins: [...new Map([...(listed ?? []), ...fresh].map((win) => [win.id, win])).values()], addWin };
}

/** Numbers the user's taps in a round. A number that got no answer is used again, which is safe and loses no tap. */
export function useTaps(rain: RainView, round: number, solver: Solver, onWin: (win: Win) => void) {
  const { asUser } = useShop();
  const [kept, keep] = useKept<{ next: number; again: number[] }>(
    'browser',
    `taps ${rain.id} ${round}`,
    KEPT_MS,
  );
  const numbers = useRef({
    next: kept?.next ?? 1,
    again: kept?.again ?? [],
    sent: new Set<number>(),
  }).current;
  const [problem, setProblem] = useState<Problem>();
  const save = () => keep({ next: numbers.next, again: [...numbers.again, ...numbers.sent] });
  const countLeft = () => rain.tapsPerRound - numbers.next + 1 + numbers.again.length;

  /** Resolves with the win, or with nothing. */
  async function tap(): Promise<Win | undefined> {
    if (countLeft() <= 0) return undefined;
    const number = numbers.again.shift() ?? numbers.next++;
    numbers.sent.add(number);
    save();
    try {
      const answer = await asUser(
        (client) => solver.send(client, (solution) => client.tap(rain.id, { round, tap: number, solution })),
        {},
      );
      setProblem(undefined);
      if (answer.won) onWin(answer as Win);
      return answer.won ? (answer as Win) : undefined;
    } catch (error) {
      numbers.again.push(number);
      setProblem(toProblem(error));
      // It may have won all the same, which the list of wins will tell.
      if (toProblem(error).isUndecided) announceChange();
      throw error;
    } finally {
      numbers.sent.delete(number);
      save();
    }
  }
  return { tap, tapsLeft: countLeft(), isAwaited: numbers.sent.size > 0, problem };
}
