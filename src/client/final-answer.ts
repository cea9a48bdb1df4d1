import { ignoreNotFound, Problem } from './problem';
import { type CallOptions, Pauses } from './transport';

/** A claim, a purchase or a tap. */
interface Try {
  status: string;
  reason: string | null;
}

export interface Rush<T extends Try> {
  /** Sends the request, always with the same key. */
  ask(options: CallOptions): Promise<T>;
  /** Without it, a pending request is sent again. */
  poll?(pending: T): Promise<T>;
  /** What the user has there now, if anything. */
  lookUp(): Promise<T | undefined>;
}

/** Resolves with an answer that is final, and throws a `Problem` for a refusal or when time runs out. */
export async function finalAnswer<T extends Try>(rush: Rush<T>, options: CallOptions): Promise<T> {
  const pauses = new Pauses(options.retryForMs);
  let mayHaveWon = false;
  const onProblem = (problem: Problem) => {
    mayHaveWon ||= problem.isUndecided;
    options.onProblem?.(problem);
  };
  // A try whose answer was lost may have won. If its repeat is refused, look for that win before giving up.
  const ask = () =>
    rush.ask({ ...options, onProblem }).catch(async (error: unknown) => {
      const isRefusal = error instanceof Problem && !error.isUndecided;
      const found = isRefusal && mayHaveWon ? await rush.lookUp().catch(ignoreNotFound) : undefined;
      if (!found) throw error;
      return found;
    });

  let answer = await ask();
  while (answer.status === 'pending') {
    mayHaveWon = true;
    if (!(await pauses.wait()))
      throw new Problem({ code: 'try_again', status: 503, title: 'It is still pending', key: options.key });
    const polled = await rush.poll?.(answer).catch(ignoreNotFound);
    // Redis lost it, or a repeat of it came first. The same request then gets the answer.
    answer = !polled || polled.reason === 'purchase_in_progress' ? await ask() : polled;
  }
  if (answer.status !== 'rejected') return answer;
  throw new Problem({ code: answer.reason as Problem['code'], status: 409, title: 'It was rejected' });
}
