import { sum } from '../../../platform';
import { type Html, markup } from './html';

const [WIDTH, HEIGHT] = [480, 220];
const [LEFT, RIGHT, TOP, BOTTOM] = [52, 12, 10, 24];

export interface Series {
  name: string;
  /** A variable of the style sheet. */
  colour: string;
  /** By second. */
  values: (number | undefined)[];
}

export interface Chart {
  title: string;
  note: string;
  series: Series[];
  format(value: number): string;
  /** Counts are stacked, times are on a logarithmic scale, and shares go from 0 to 100. */
  kind: 'counts' | 'times' | 'shares';
  /** The seconds to shade. */
  marked: number[];
}

/** The round step, from 1, 2, 5, 10…, that covers `span` in at most this many. */
function stepFor(span: number, steps: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(span / steps, 1)));
  return [1, 2, 5].map((factor) => factor * power).find((step) => step * steps >= span) ?? 10 * power;
}

const upTo = (last: number) => Array.from({ length: last + 1 }, (_, index) => index);

/** The values to rule lines at, and where a value lies between the first and the last of them. */
function scaleOf(kind: Chart['kind'], highest: number): { ticks: number[]; shareOf(value: number): number } {
  if (kind === 'times') {
    const decades = Math.max(Math.ceil(Math.log10(Math.max(highest, 1))), 3);
    const shareOf = (value: number) => Math.min(Math.log10(Math.max(value, 1)) / decades, 1);
    return { ticks: upTo(decades).map((power) => 10 ** power), shareOf };
  }
  const step = kind === 'shares' ? 25 : stepFor(highest, 4);
  const steps = kind === 'shares' ? 4 : Math.max(Math.ceil(highest / step), 1);
  return { ticks: upTo(steps).map((index) => index * step), shareOf: (value) => value / (steps * step) };
}

/** Plain SVG, so that the page needs no script. Pointing at a second shows its figures. */
export function chart(spec: Chart): Html {
  const { title, note, kind, marked } = spec;
  const seconds = Math.max(...spec.series.map(({ values }) => values.length), 1);
  const series = spec.series.filter(({ values }) =>
    values.some((value) => (kind === 'counts' ? value : value !== undefined)),
  );
  const stackedAt = (second: number, layers: number) =>
    sum(series.slice(0, layers), ({ values }) => values[second] ?? 0);
  const peaks =
    kind === 'counts'
      ? upTo(seconds - 1).map((second) => stackedAt(second, series.length))
      : series.flatMap(({ values }) => values);
  const scale = scaleOf(
    kind,
    Math.max(0, ...peaks.map((value) => (Number.isFinite(value) ? Number(value) : 0))),
  );

  const [slot, plotHeight] = [(WIDTH - LEFT - RIGHT) / seconds, HEIGHT - TOP - BOTTOM];
  const round = (value: number) => Math.round(value * 10) / 10;
  const x = (second: number) => round(LEFT + second * slot);
  const y = (value: number) => round(TOP + plotHeight * (1 - scale.shareOf(value)));
  const format = (value: number) => (value === Infinity ? 'no answer' : spec.format(value));
  const column = (second: number) =>
    markup`x="${x(second)}" y="${TOP}" width="${slot.toFixed(2)}" height="${plotHeight}"`;

  const bars = ({ values, colour }: Series, layer: number) =>
    values.map((value, second) => {
      const [top, bottom] = [y(stackedAt(second, layer + 1)), y(stackedAt(second, layer))];
      return (
        !!value &&
        markup`<rect x="${x(second + 0.08)}" y="${top}" width="${round(slot * 0.84)}" height="${round(bottom - top)}" fill="var(--${colour})"/>`
      );
    });
  // Each stretch starts with a line of no length, which shows a second that stands alone as a dot.
  const line = ({ values, colour }: Series) => {
    const points = values.map((value, second) => {
      if (value === undefined) return '';
      const point = `${x(second + 0.5)} ${y(value)}`;
      return values[second - 1] === undefined ? `M${point}h0` : `L${point}`;
    });
    return markup`<path d="${points.join('')}" stroke="var(--${colour})"/>`;
  };
  const figuresAt = (second: number) =>
    series.flatMap(({ name, values: { [second]: value } }) =>
      value === undefined ? [] : `\n${name}: ${format(value)}`,
    );
  const timeStep = stepFor(seconds, 8);

  return markup`<figure>
    <figcaption><h3>${title}</h3><p>${note}</p></figcaption>
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}, second by second">
      ${marked.map((second) => markup`<rect class="marked" ${column(second)}/>`)}
      ${scale.ticks.map((tick) => markup`<line x1="${LEFT}" x2="${WIDTH - RIGHT}" y1="${y(tick)}" y2="${y(tick)}"/><text x="${LEFT - 8}" y="${y(tick) + 4}" text-anchor="end">${format(tick)}</text>`)}
      ${upTo(Math.floor(seconds / timeStep)).map((index) => markup`<text x="${x(index * timeStep)}" y="${HEIGHT - 6}" text-anchor="middle">${index * timeStep} s</text>`)}
      ${kind === 'counts' ? series.map(bars) : series.map(line)}
      ${upTo(seconds - 1).map((second) => markup`<rect class="second" ${column(second)}><title>At ${second} s${figuresAt(second)}</title></rect>`)}
    </svg>
    <ul class="legend">${series.map(({ name, colour }) => markup`<li><i style="background:var(--${colour})"></i>${name}</li>`)}</ul>
  </figure>`;
}
