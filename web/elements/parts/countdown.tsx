import { useSecondsUntil } from '../core/clock';
import { useShop } from '../core/shop';

const URGENT_SECONDS = 30;

type Unit = 'days' | 'hours' | 'minutes' | 'seconds';

/** The units that are needed, down from the largest. */
function unitsOf(seconds: number, atLeast: number): [Unit, string][] {
  const all: [Unit, number][] = [
    ['days', Math.floor(seconds / 86_400)],
    ['hours', Math.floor(seconds / 3_600) % 24],
    ['minutes', Math.floor(seconds / 60) % 60],
    ['seconds', seconds % 60],
  ];
  return all
    .slice(all.findIndex(([, number], index) => number > 0 || index === all.length - atLeast))
    .map(([unit, number]) => [unit, String(number).padStart(unit === 'days' ? 1 : 2, '0')]);
}

/** Such as "Ends in 04:59", by the server's clock. */
export function Countdown({ label, until }: { label: string; until: string | number }) {
  const { locale } = useShop();
  const seconds = useSecondsUntil(until);
  const units = unitsOf(seconds, 2);
  const days = units.length === 4 ? Number(units.shift()?.[1]) : 0;
  const inDays =
    days > 0 && days.toLocaleString(locale, { style: 'unit', unit: 'day', unitDisplay: 'narrow' });
  return (
    <span class={`countdown ${seconds <= URGENT_SECONDS ? 'urgent' : ''}`} part="countdown" role="timer">
      {label} <b>{[inDays, units.map(([, digits]) => digits).join(':')].filter(Boolean).join(' ')}</b>
    </span>
  );
}

/** The same in three large tiles, for a start. */
export function BigCountdown({ label, until }: { label: string; until: string | number }) {
  const { text } = useShop();
  return (
    <div class="tiles" part="countdown tiles" role="timer">
      <span class="unseen">{label}</span>
      {unitsOf(useSecondsUntil(until), 3)
        .slice(0, 3)
        .map(([unit, digits]) => (
          <span key={unit}>
            <b>{digits}</b> <small>{text(unit)}</small>
          </span>
        ))}
    </div>
  );
}
