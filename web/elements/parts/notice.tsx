import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Problem } from 'qiang/client';
import type { Action } from '../core/action';
import { useShop } from '../core/shop';
import { Icon, type IconName } from './icon';

/** A live region that appears with its text is not read out, so news goes through the one that is always there. */
export function useAnnouncement(sentence: string | false | undefined): void {
  const { announce } = useShop();
  useEffect(() => void (sentence && announce(sentence)), [sentence]);
}

export function Notice({ isWaiting, children }: { isWaiting?: boolean; children: string }) {
  useAnnouncement(children);
  return (
    <p class={`notice ${isWaiting ? 'waiting' : ''}`} part="notice">
      {children}
    </p>
  );
}

/** Where the shopper stands. */
export function Status(props: {
  icon: IconName;
  title: string;
  isGood?: boolean;
  children?: ComponentChildren;
}) {
  useAnnouncement(props.title);
  return (
    <div class={`status ${props.isGood ? 'good' : ''}`} part="status">
      <span class="badge">
        <Icon name={props.icon} />
      </span>
      <div>
        <strong>{props.title}</strong>
        {props.children && <p>{props.children}</p>}
      </div>
    </div>
  );
}

export function Refusal({ problem }: { problem: Problem }) {
  return (
    <p class="notice refusal" part="notice refusal" role="alert">
      {useShop().explain(problem)}
    </p>
  );
}

const bringIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' });

/** Why an action takes long, or has failed. */
export function Outcome({ action: { delay, problem } }: { action: Pick<Action, 'delay' | 'problem'> }) {
  const { text } = useShop();
  if (delay) return <Notice isWaiting>{text(delay.code === 'no_answer' ? 'retrying' : 'crowded')}</Notice>;
  if (!problem) return null;
  return (
    <div ref={bringIntoView}>
      <Refusal problem={problem} />
    </div>
  );
}

/** Stands in for what has not been read: a grey shape, or the reason. */
export function Unread({ problem, isSmall }: { problem?: Problem; isSmall?: boolean }) {
  const { text } = useShop();
  if (problem) return <Refusal problem={problem} />;
  return (
    <div class={`skeleton ${isSmall ? 'small' : ''}`} part="skeleton">
      <span class="unseen">{text('loading')}</span>
    </div>
  );
}
