import { batch } from '@preact/signals';
import type { Graph } from '../../state/graph';
import type { Report } from '../../state/report';
import { scopeOf } from '../empty';
import { labelOf } from '../format';

/** Says why the selected function is not in sight, and leads back to it if the graph has it. */
export function Whereabouts({ report, graph, id }: { report: Report; graph: Graph; id: number }) {
  const { flame, functions, header } = report;
  const absence =
    (!(functions.value.total[id] > 0) && `is in no sample of ${scopeOf(report)}`) ||
    (graph.kind === 'weight' && report.isIdle(id) && 'is left out of this view');
  const comeBack = () =>
    batch(() => {
      for (const { place } of flame.graphs.value) place.aim.value = null;
      flame.arrivals.value++;
    });
  return (
    <div class="whereabouts">
      <p role="status">
        <b>{labelOf(header, id)}</b> {absence || 'is out of sight'}
        {!absence && (
          <button type="button" onClick={comeBack}>
            Show it
          </button>
        )}
      </p>
    </div>
  );
}
