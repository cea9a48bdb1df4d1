import type { ComponentChildren } from 'preact';
import { word } from '../../common/language';

const TONES = {
  good: [
    'open',
    'paid',
    'completed',
    'created',
    'applied',
    'offered',
    'drawn',
    'passed',
    'dispute_won',
    'chosen',
    'approved',
    'calling',
    'bought',
  ],
  waiting: [
    'paused',
    'awaiting_payment',
    'awaiting_approval',
    'pending',
    'in_review',
    'awaiting_user',
    'refund_owed',
    'waiting',
    'called',
    'drawing',
    'awaiting_beacon',
    'warning',
  ],
  coming: ['scheduled', 'refunded', 'new', 'entered'],
  bad: ['failed', 'blocked', 'dispute_open', 'dispute_lost'],
};

export function Badge({ status }: { status: string }) {
  const [tone = ''] = Object.entries(TONES).find(([, statuses]) => statuses.includes(status)) ?? [];
  return <span class={`badge ${tone}`}>{word(status)}</span>;
}

/** The children are the page's buttons. */
export function Heading(props: {
  title: string;
  status?: string;
  note?: ComponentChildren;
  children?: ComponentChildren;
}) {
  const { title, status, note, children } = props;
  return (
    <header class="heading">
      <div>
        <div class="row">
          <h1>{title}</h1>
          {status && <Badge status={status} />}
        </div>
        <p class="muted">{note}</p>
      </div>
      <div class="row">{children}</div>
    </header>
  );
}

export function Card(props: { title?: string; aside?: ComponentChildren; children: ComponentChildren }) {
  const { title, aside, children } = props;
  return (
    <section class="card" aria-label={title} tabIndex={-1}>
      {title && (
        <header class="spread">
          <h2>{title}</h2>
          <div class="row">{aside}</div>
        </header>
      )}
      {children}
    </section>
  );
}

export type Figure = [label: string, value: string, note?: string];

export function Figures({ figures }: { figures: Figure[] }) {
  return (
    <div class="figures">
      {figures.map(([label, value, note]) => (
        <div class="card" role="group" aria-label={label}>
          <span class="muted">{label}</span>
          <strong style={{ '--length': String(value.length) }}>{value}</strong>
          <small class="muted">{note}</small>
        </div>
      ))}
    </div>
  );
}

/** The facts of one thing. Those with no value are left out. */
export function Facts({ facts }: { facts: [label: string, value: ComponentChildren][] }) {
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div>
            <dt class="muted">{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** What the parts leave of the total stays empty. */
export function Bar({ parts, total }: { parts: [style: string, amount: number][]; total: number }) {
  return (
    <div class="bar">
      {parts.map(([style, amount]) => (
        <i class={style} style={{ width: `${(100 * amount) / (total || 1)}%` }} />
      ))}
    </div>
  );
}
