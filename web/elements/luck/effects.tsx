import { useEffect, useRef, useState } from 'preact/hooks';
import { useShop } from '../core/shop';

const GOLDEN_ANGLE = 137.5;
const COUNT_MS = 900;

/** Coins and confetti that fly out once from its centre. */
export function Burst({ pieces }: { pieces: number }) {
  return (
    <span class="burst" aria-hidden="true">
      {Array.from({ length: pieces }, (_, index) => {
        const angle = (index * GOLDEN_ANGLE * Math.PI) / 180;
        const reach = 0.45 + 0.55 * Math.sqrt((index + 1) / pieces);
        const style = {
          '--x': reach * Math.cos(angle),
          '--y': reach * Math.sin(angle),
          '--turn': `${index * 67}deg`,
        };
        return <i key={index} style={style} />;
      })}
    </span>
  );
}

/** An amount that runs up to its value, from 0 if it `isNew`. A screen reader gets the value alone. */
export function RisingAmount({ amount, isNew }: { amount: number; isNew?: boolean }) {
  const { money } = useShop();
  const [shown, setShown] = useState(isNew ? 0 : amount);
  const from = useRef(shown);
  from.current = shown;
  useEffect(() => {
    if (matchMedia('(prefers-reduced-motion: reduce)').matches) return setShown(amount);
    const [start, startedMs] = [from.current, performance.now()];
    let frame = requestAnimationFrame(function step() {
      const done = Math.min((performance.now() - startedMs) / COUNT_MS, 1);
      setShown(Math.round(amount - (amount - start) * (1 - done) ** 3));
      if (done < 1) frame = requestAnimationFrame(step);
    });
    return () => cancelAnimationFrame(frame);
  }, [amount]);
  return (
    <strong class="amount" part="amount" style={{ '--length': money(amount).length }}>
      <span aria-hidden="true">{money(shown)}</span>
      <span class="unseen">{money(amount)}</span>
    </strong>
  );
}
