import type { ComponentChildren } from 'preact';
import type { Problem } from 'qiang/client';
import { explain } from './explain';

export const bringIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' });

/** What went wrong with something that the user did. It comes into view as it appears. */
export function Alert({ children }: { children: ComponentChildren }) {
  return (
    <div class="notice" role="alert" ref={bringIntoView}>
      {children}
    </div>
  );
}

export function Success({ children }: { children: ComponentChildren }) {
  return (
    <div class="notice good spread" role="status">
      {children}
    </div>
  );
}

export function Failure({ problem }: { problem?: Problem }) {
  return problem ? <Alert>{explain(problem)}</Alert> : null;
}

/** Why something could not be read. That the server is away is said once, by the `OutageBanner`. */
export function Unread({ problem }: { problem?: Problem }) {
  if (!problem || problem.code === 'no_answer') return null;
  return (
    <div class="notice" role="alert">
      {explain(problem)}
    </div>
  );
}
