import { batch, useComputed } from '@preact/signals';
import type { Header, StallCause } from '../../payload/types';
import type { Report } from '../../state/report';
import type { Row } from '../../state/tables';
import { formatCount, formatUnits, labelOf, locationOf } from '../format';
import { spanOfTask } from '../timeline/spans';
import { Name, Path } from './cells';
import { type Column, Grid } from './Grid';

type StallRow = Row & StallCause;

const causeOf = (header: Header, { path }: StallCause) => path.map((id) => labelOf(header, id)).join(' › ');

function columnsOf(header: Header): Column<StallRow>[] {
  const time = (label: string, kind: string, sortValue: (row: StallRow) => number): Column<StallRow> => ({
    label,
    kind,
    cell: (row) => formatUnits(header, sortValue(row)),
    sortValue,
    largestFirst: true,
  });
  const causes = header.stalls?.map((cause) => causeOf(header, cause));
  const placeOfCause = ({ path }: StallRow) => locationOf(header, path[0]);
  return [
    time('Total', 'number', ({ total }) => total),
    {
      label: 'Stalls',
      kind: 'number',
      cell: ({ count }) => formatCount(count),
      sortValue: ({ count }) => count,
      largestFirst: true,
    },
    time('Longest', 'number minor', ({ longest }) => longest.duration),
    {
      label: 'Cause',
      kind: 'name',
      cell: (row) => (
        <>
          <Name text={causeOf(header, row)} among={causes} />
          {row.unfinished > 0 && <mark>{formatCount(row.unfinished)} unfinished</mark>}
        </>
      ),
      sortValue: (row) => causeOf(header, row),
    },
    { label: 'Location', kind: 'location', cell: (row) => <Path text={placeOfCause(row)} />, sortValue: placeOfCause },
  ];
}

/** Choosing a cause narrows the page to its longest stall, and choosing it again shows all. */
export function StallList({ report, causes }: { report: Report; causes: StallCause[] }) {
  const { header, thread, range, matches } = report;
  const entered = useComputed(() => {
    const index = causes.findIndex(({ longest }) => {
      const { from, to } = spanOfTask(header, longest);
      return (thread.value ?? 0) === longest.thread && range.value?.from === from && range.value.to === to;
    });
    return index < 0 ? null : index;
  });
  const enter = ({ key, longest }: StallRow) => {
    const clears = entered.value === key;
    batch(() => {
      thread.value = clears || header.threads.length === 1 ? null : longest.thread;
      range.value = clears ? null : spanOfTask(header, longest);
    });
  };
  const rows = () =>
    causes
      .map((cause, key) => ({ ...cause, key, fn: -1 }))
      .filter(({ path }) => path.some((id) => matches.value?.[id] ?? true));
  return (
    <Grid
      report={report}
      label="Stalls"
      columns={columnsOf(header)}
      sortedBy="Total"
      rows={(sort) => sort(rows())}
      enter={enter}
      entered={entered}
    />
  );
}
