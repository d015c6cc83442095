import type { Span } from '../../kernel/track';
import { memoryRows } from '../../state/memory';
import type { Report } from '../../state/report';

/** It lies over the busy time while the memory's table is open, so that nothing moves. The scale starts at zero. */
export function MemoryLines({ report, axis }: { report: Report; axis: Span }) {
  const rows = report.tab.value === 'memory' ? memoryRows(report) : [];
  if (rows.length === 0) return null;
  const most = rows.flatMap((row) => row.points).reduce((most, [, bytes]) => Math.max(most, bytes), 1);
  const place = ([time, bytes]: number[]) => [
    (100 * (time - axis.from)) / (axis.to - axis.from),
    97 - (94 * bytes) / most,
  ];
  return (
    <svg class="memory" viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Memory over time">
      {rows.map(({ key, kind, points }) => (
        <polyline key={key} data-memory={kind} points={points.map(place).join(' ')} />
      ))}
    </svg>
  );
}
