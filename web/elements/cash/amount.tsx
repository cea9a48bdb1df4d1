import { useId, useRef, useState } from 'preact/hooks';
import { newKey, type Problem } from 'qiang/client';
import type { Action } from '../core/action';
import { useShop } from '../core/shop';
import { Outcome } from '../parts/notice';

/** An amount that the user types. The same request keeps its key, so asking again after a lost answer moves no more money. */
export function useAmount(label: string) {
  const { text, toMinor } = useShop();
  const [id, [typed, setTyped]] = [useId(), useState('')];
  const keys = useRef(new Map<string, string>());
  const amount = toMinor(typed);
  const isWrong = typed !== '' && amount === undefined;
  function keyFor(way = ''): string {
    const request = `${amount} ${way}`;
    keys.current.set(request, keys.current.get(request) ?? newKey());
    return keys.current.get(request) as string;
  }
  const field = (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        name="amount"
        inputMode="decimal"
        autocomplete="off"
        value={typed}
        aria-invalid={isWrong}
        aria-describedby={isWrong ? `${id}-mistake` : undefined}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      {isWrong && <p id={`${id}-mistake`}>{text('notAnAmount')}</p>}
    </div>
  );
  return { amount, field, keyFor };
}

/** Some codes have a sentence of their own here, since the usual one speaks of orders. */
export function CashOutcome({ action: { delay, problem } }: { action: Action }) {
  const code = `cash_${problem?.code}`;
  return (
    <Outcome action={{ delay, problem: useShop().textOr(code, '') ? ({ code } as Problem) : problem }} />
  );
}
