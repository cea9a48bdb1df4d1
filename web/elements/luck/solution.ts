import { useRef } from 'preact/hooks';
import { type Client, Problem } from 'qiang/client';
import { solve } from '../core/challenge';
import { useShop } from '../core/shop';

export type Solver = ReturnType<typeof useSolver>;

/** Solves a round's challenge once, for all of its taps. */
export function useSolver(rainId: string, round: number | undefined, isNeeded: boolean) {
  const { user } = useShop();
  const solutions = useRef(new Map<string, Promise<string>>()).current;
  const key = `${round} ${user?.sub}`;

  function prepare(client: Client): Promise<string> {
    const solving = solutions.get(key) ?? solve(client, { rainId, round });
    solutions.set(key, solving);
    solving.catch(() => solutions.delete(key));
    return solving;
  }

  /** The challenge may just have been switched on, or the round put off until the solution was too old. */
  async function send<T>(client: Client, tap: (solution?: string) => Promise<T>): Promise<T> {
    const used = isNeeded ? prepare(client) : solutions.get(key);
    try {
      return await tap(await used);
    } catch (error) {
      if (!(error instanceof Problem && error.code.startsWith('challenge_'))) throw error;
      if (solutions.get(key) === used) solutions.delete(key);
      return tap(await prepare(client));
    }
  }
  return { prepare, send };
}
