import { useEffect, useRef, useState } from 'preact/hooks';
import { useShop } from '../core/shop';
import { noteTap } from '../parts/button';
import { Burst } from './effects';
import type { Win } from './taps';

const GOLDEN_RATIO = 0.618;
/** A wider sky gets more packets. */
const gapMsFor = (width: number) => Math.min(Math.max(62_000 / width, 90), 200);
const OPENED_MS = 1_400;

interface Drop {
  number: number;
  /** Where it was caught, in pixels from the corner of the sky. */
  caughtAt?: { left: string; top: string };
  outcome?: Win | 'miss';
}

/** The packets that fall. Any of them is the user's next tap, so a keyboard has one button for them all. */
export function Shower({ tap, tapsLeft }: { tap: () => Promise<Win | undefined>; tapsLeft: number }) {
  const { text, money } = useShop();
  const [drops, setDrops] = useState<Drop[]>([]);
  const field = useRef<HTMLDivElement>(null);
  const count = useRef(0);
  const remove = (number: number) => setDrops((all) => all.filter((drop) => drop.number !== number));
  const put = (drop: Drop) =>
    setDrops((all) => [...all.filter(({ number }) => number !== drop.number), drop]);

  useEffect(() => {
    // Out of view nothing falls, so nothing would ever land.
    const add = () => document.hidden || setDrops((all) => [...all.slice(-60), { number: count.current++ }]);
    const timer = setInterval(add, gapMsFor(field.current?.clientWidth ?? 0));
    add();
    return () => clearInterval(timer);
  }, []);

  /** With no packet in the sky, one is caught in its middle. */
  function grab(packet: HTMLElement | undefined) {
    if (!field.current || tapsLeft <= 0) return;
    noteTap();
    const number = packet ? Number(packet.dataset.number) : count.current++;
    const [sky, box] = [
      field.current.getBoundingClientRect(),
      (packet ?? field.current).getBoundingClientRect(),
    ];
    const within = (place: number, size: number) => `${Math.min(Math.max(place, 56), size - 56)}px`;
    const left = within(box.x + box.width / 2 - sky.x, sky.width);
    const caughtAt = { left, top: within(box.y + box.height / 2 - sky.y, sky.height) };
    put({ number, caughtAt });
    tap().then(
      (win) => {
        put({ number, caughtAt, outcome: win ?? 'miss' });
        setTimeout(remove, OPENED_MS, number);
        if (win) navigator.vibrate?.(30);
      },
      () => remove(number),
    );
  }

  function draw({ number, caughtAt, outcome }: Drop) {
    if (!caughtAt) {
      const style = {
        '--across': (number * GOLDEN_RATIO) % 1,
        '--depth': (number * 0.37) % 1,
        '--lean': number % 2 || -1,
      };
      return (
        <i
          key={number}
          class="drop"
          part="drop"
          data-number={number}
          style={style}
          onAnimationEnd={() => remove(number)}
        />
      );
    }
    const win = outcome !== 'miss' && outcome;
    return (
      <span
        key={`caught ${number}`}
        class={`caught ${win ? 'won' : ((outcome as string | undefined) ?? 'held')}`}
        style={caughtAt}
      >
        {win && <Burst pieces={14} />}
        <b>{win ? (win.prize?.title ?? `+${money(win.amount ?? 0)}`) : outcome && text('miss')}</b>
      </span>
    );
  }

  return (
    <>
      <div
        class="shower"
        ref={field}
        aria-hidden="true"
        onPointerDown={(event) => {
          noteTap();
          const packet = (event.target as Element).closest<HTMLElement>('.drop');
          if (packet) grab(packet);
        }}
      >
        {drops.map(draw)}
      </div>
      <div class="foot">
        <span>{text('tapsLeft', { count: tapsLeft })}</span>
        <button
          type="button"
          part="button catch"
          onClick={() => {
            const falling = [...(field.current?.querySelectorAll<HTMLElement>('.drop') ?? [])];
            grab(falling[Math.floor(falling.length / 3)]);
          }}
        >
          {text('catch')}
        </button>
      </div>
    </>
  );
}
