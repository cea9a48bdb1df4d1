import type { ComponentChildren } from 'preact';

interface Props {
  kind: 'sizes' | 'slots' | 'options';
  legend: string;
  choices: { value: string; label: ComponentChildren; isGone?: boolean }[];
  chosen: string | undefined;
  onChoose: (value: string) => void;
}

/** Radio buttons that look like chips or cards. */
export function Choices({ kind, legend, choices, chosen, onChoose }: Props) {
  return (
    <fieldset class={`choices ${kind}`} part={kind}>
      <legend>{legend}</legend>
      <div>
        {choices.map(({ value, label, isGone }) => (
          <label key={value} class={isGone ? 'gone' : ''}>
            <input type="radio" name={kind} checked={value === chosen} onChange={() => onChoose(value)} />
            <span part={value === chosen ? 'choice chosen' : 'choice'}>{label}</span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}
