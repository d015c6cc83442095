import { useComputed } from '@preact/signals';
import type { Report } from '../../state/report';
import { emptyGraphReason } from '../empty';
import { createBoxPixels } from '../palette';
import { FlameGraph } from './FlameGraph';
import { Toolbar } from './Toolbar';

export function FlamePanel({ report }: { report: Report }) {
  const pixels = useComputed(() => createBoxPixels(report.header));
  const graphs = report.flame.graphs.value;
  return (
    <section class="panel flame" aria-label="Flame graph">
      <Toolbar report={report} />
      {graphs[0].rows > 0 && graphs[0].extent.to > graphs[0].extent.from ? (
        graphs.map(({ kind }, index) => <FlameGraph key={kind} report={report} index={index} pixels={pixels} />)
      ) : (
        <p class="empty">{emptyGraphReason(report)}</p>
      )}
    </section>
  );
}
