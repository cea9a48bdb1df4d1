import { useLayoutEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';

const HEIGHT = 230;
/** Room on the right for half of a time of day. */
const PADDING: uPlot.Padding = [null, 32, null, null];

export type ChartOptions = Omit<uPlot.Options, 'width' | 'height'>;

export const AXIS: uPlot.Axis = {
  stroke: '#646c7c',
  font: '12px Inter, system-ui, sans-serif',
  grid: { stroke: '#eef0f4', width: 1 },
  ticks: { show: false },
};

/** An axis for things that are counted: from zero, in whole steps. */
export const COUNT_AXIS: uPlot.Axis = {
  ...AXIS,
  size: 56,
  incrs: [1, 10, 100, 1e3, 1e4, 1e5].flatMap((n) => [n, 2 * n, 5 * n]),
};
export const COUNT_SCALE: uPlot.Scale = { range: (_plot, _min, max) => [0, Math.max(5, max * 1.1)] };

/** A uPlot as wide as its place. `options` are read once. */
export function Chart({
  label,
  options,
  data,
}: {
  label: string;
  options: ChartOptions;
  data: uPlot.AlignedData;
}) {
  const place = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  useLayoutEffect(() => {
    const element = place.current;
    if (!element) return;
    const size = () => ({ width: element.clientWidth, height: HEIGHT });
    const drawn = new uPlot(
      { legend: { show: false }, cursor: { show: false }, padding: PADDING, ...options, ...size() },
      data,
      element,
    );
    plot.current = drawn;
    const observer = new ResizeObserver(() => drawn.setSize(size()));
    observer.observe(element);
    return () => {
      observer.disconnect();
      drawn.destroy();
    };
  }, []);
  useLayoutEffect(() => plot.current?.setData(data), [data]);
  return <div class="chart" ref={place} role="img" aria-label={label} />;
}
