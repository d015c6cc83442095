import { useComputed } from '@preact/signals';
import type { LabelKey, RouteLatency } from '../../payload/types';
import { toggleLabel } from '../../state/labels';
import type { Report } from '../../state/report';
import type { Row } from '../../state/tables';
import { formatCount, formatUnits } from '../format';
import { Name } from './cells';
import { figureColumn, holds, MINOR } from './figures';
import { type Column, Grid } from './Grid';

type RouteRow = Row & RouteLatency;

/** How long each route's requests take, and why. The key of a row is the index of its label. */
export function LatencyList({ report, routes, of }: { report: Report; routes: RouteLatency[]; of: LabelKey }) {
  const entered = useComputed(() => (report.label.value?.of === of ? report.label.value.index : null));
  const time = (label: string, field: 'mean' | 'p50' | 'p99' | 'own' | 'behind' | 'awaiting', kind = MINOR) =>
    figureColumn<RouteRow>(
      label,
      (row) => row[field],
      (value) => formatUnits(report.header, value),
      kind,
    );
  const columns: Column<RouteRow>[] = [
    time('Mean', 'mean', 'number'),
    time('Own', 'own'),
    time('Behind', 'behind'),
    time('Waiting', 'awaiting'),
    {
      label: 'Route',
      kind: 'name',
      cell: ({ route }) => <Name text={route} among={of.values} />,
      sortValue: ({ route }) => route,
    },
    {
      label: 'Held up by',
      kind: 'note cause',
      cell: ({ heldUpBy, sentence }) => <span title={sentence}>{heldUpBy || 'its own code'}</span>,
      sortValue: ({ heldUpBy }) => heldUpBy,
    },
    time('Median', 'p50', 'number spare'),
    time('p99', 'p99', 'number spare'),
    figureColumn('Requests', (row) => row.requests, formatCount, 'number spare'),
  ];
  const rows = () =>
    routes
      .filter(({ route }) => holds(route, report.search.value))
      .map((it) => ({ ...it, key: of.values.indexOf(it.route), fn: -1 }));
  return (
    <Grid
      report={report}
      label="Latency"
      columns={columns}
      sortedBy="Mean"
      rows={(sort) => sort(rows())}
      enter={({ key }) => toggleLabel(report, { of, index: key })}
      entered={entered}
    />
  );
}
