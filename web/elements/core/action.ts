import { useContext, useRef, useState } from 'preact/hooks';
import type { Client, Problem } from 'qiang/client';
import { toProblem } from '../../common/hooks';
import { tellDeveloper } from './developer';
import { announceChange, isPassing, ReadersContext } from './reading';
import { emit, useShop } from './shop';

/** Its client goes on through a lost connection, since each call is safe to repeat. */
export type Work = (client: Client) => Promise<unknown>;

export interface Action {
  /** The name of what is running. */
  busy?: string;
  /** Why the last try failed, while the next is to come. */
  delay?: Problem;
  problem?: Problem;
  run: (name: string, work: Work) => void;
  reset: () => void;
}

/** Qiang gives a losing crowd these from memory. They change nothing for the user, so nothing is read after them. */
const OF_A_CROWD: Problem['code'][] = ['sold_out', 'not_started', 'paused', 'ended', 'rate_limited'];

/** Does one thing at a time for the user. It stays busy until the element shows what came of it. */
export function useAction(): Action {
  const { host, asUser, explain } = useShop();
  const readers = useContext(ReadersContext);
  const [state, setState] = useState<Pick<Action, 'busy' | 'delay' | 'problem'>>({});
  // A second tap can come before the button is drawn as busy.
  const isRunning = useRef(false);

  async function perform(busy: string, work: Work) {
    isRunning.current = true;
    setState({ busy });
    const onProblem = (delay: Problem) => isPassing(delay) && setState({ busy, delay });
    const problem = await asUser(work, { onProblem }).then(() => undefined, toProblem);
    if (problem) emit(host, 'qiang-problem', { code: problem.code, message: explain(problem) });
    if (problem?.status === 400) tellDeveloper(problem.message);
    if (!problem || !OF_A_CROWD.includes(problem.code)) {
      setState({ busy });
      await readers.readAgain();
      announceChange(readers);
    }
    setState({ problem });
    isRunning.current = false;
  }

  return {
    ...state,
    run: (name, work) => void (isRunning.current || perform(name, work)),
    reset: () => void (isRunning.current || setState({})),
  };
}
