import { useMemo } from 'preact/hooks';
import { activityOf, type Branch } from '../../kernel/bottom-up';
import type { Report } from '../../state/report';
import { formatTicks } from '../format';

const PARTS = 120;

/** When a function ran, within the range. Full height is one thread doing nothing else, or the peak if that is more. */
export function Activity({ report, calls }: { report: Report; calls: Branch }) {
  const [chosen, range] = [report.threads.value, report.range.value];
  const chart = useMemo(() => {
    const threads = chosen.filter(({ timeline, nodes }) => timeline && nodes.length > 0);
    const span = range ?? {
      from: threads.reduce((first, { times }) => Math.min(first, times[0]), Infinity),
      to: threads.reduce((last, { times }) => Math.max(last, times[times.length - 1]), 0),
    };
    if (threads.length === 0 || !(span.to > span.from)) return null;
    const { self, total } = activityOf(report.tree, calls, threads, span, PARTS);
    const peak = Math.max((span.to - span.from) / PARTS, ...total);
    const outline = (values: Float64Array) =>
      `M0 1${Array.from(values, (ticks) => `V${1 - ticks / peak}h1`).join('')}V1z`;
    return { ...span, self: outline(self), total: outline(total) };
  }, [calls, chosen, range]);
  if (!chart) return null;
  return (
    <figure class="activity">
      <svg viewBox={`0 0 ${PARTS} 1`} preserveAspectRatio="none" role="img" aria-label="Self and total over time">
        <path d={chart.total} opacity="0.3" />
        <path d={chart.self} />
      </svg>
      <figcaption>
        <small>{formatTicks(report.header, chart.from)}</small>
        <small>{formatTicks(report.header, chart.to)}</small>
      </figcaption>
    </figure>
  );
}
