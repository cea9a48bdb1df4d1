import type { Step } from '../../crowd';

export const count = (value: number) => Math.round(value).toLocaleString('en');

export const some = (value: number, one: string, many = `${one}s`) =>
  `${count(value)} ${value === 1 ? one : many}`;

export const percent = (value = 0) => `${value}%`;

export function duration(ms: number | undefined): string {
  if (ms === undefined) return '–';
  return ms < 999.5 ? `${Math.round(ms)} ms` : `${Number((ms / 1_000).toFixed(1))} s`;
}

export const STEP_NAMES: Record<Step, string> = {
  join: 'Take a place',
  look: 'Look at the line',
  buy: 'Buy',
  address: 'Give an address',
  pay: 'Pay',
  cancel: 'Cancel',
};
