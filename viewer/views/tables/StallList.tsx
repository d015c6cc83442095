import { batch, useComputed, useSignal } from '@preact/signals';
import type { Header, StallCause } from '../../payload/types';
import { threadNames } from '../../state/names';
import type { Report } from '../../state/report';
import type { Row } from '../../state/tables';
import { formatCount, formatUnits, labelOf, locationOf } from '../format';
import { spanOfTask, wasOf } from '../timeline/spans';
import { Name, Path } from './cells';
import { type Column, Grid } from './Grid';

/** A cause, or under it one of its stalls. `shown` is that stall, or the cause's longest. */
type StallRow = Row & StallCause & { shown: StallCause['each'][number]; stalls: StallRow[] };

function rowsOf(causes: StallCause[]): StallRow[] {
  let key = 0;
  return causes.map((cause) => {
    const stalls = cause.each.map((shown) => {
      const figures = {
        count: 1,
        unfinished: Number(shown.unfinished),
        total: shown.duration,
        longest: shown.duration,
      };
      return { ...cause, ...figures, key: ++key, fn: -1, shown, stalls: [] };
    });
    const { shown } = stalls.find(({ longest }) => longest === cause.longest) ?? stalls[0];
    return { ...cause, key: ++key, fn: -1, shown, stalls };
  });
}

const pathOf = (header: Header, { path }: StallCause) => path.map((id) => labelOf(header, id)).join(' › ');
const causeOf = (header: Header, row: StallRow) =>
  row.stalls.length > 0 ? pathOf(header, row) : threadNames(header)[row.shown.thread];

function columnsOf(header: Header): Column<StallRow>[] {
  const time = (label: string, kind: string, sortValue: (row: StallRow) => number): Column<StallRow> => ({
    label,
    kind,
    cell: (row) => (row.unfinished > 0 ? '≥ ' : '') + formatUnits(header, sortValue(row)),
    sortValue,
    largestFirst: true,
  });
  const causes = header.stalls?.map((cause) => pathOf(header, cause));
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
    time('Longest', 'number minor', ({ longest }) => longest),
    {
      label: 'Cause',
      kind: 'name',
      cell: (row) => (
        <>
          <Name text={causeOf(header, row)} among={causes} />
          {row.stalls.length > 0 && <small>{wasOf(row)}</small>}
          {row.unfinished > 0 && <mark>{formatCount(row.unfinished)} unfinished</mark>}
        </>
      ),
      sortValue: (row) => causeOf(header, row),
    },
    { label: 'Location', kind: 'location', cell: (row) => <Path text={placeOfCause(row)} />, sortValue: placeOfCause },
  ];
}

/** Choosing a stall narrows the page to it, and choosing it again shows all. A cause stands for its longest. */
export function StallList({ report, causes }: { report: Report; causes: StallCause[] }) {
  const { header, thread, range, matches } = report;
  const all = useComputed(() => rowsOf(causes));
  const isShown = ({ shown }: StallRow) => {
    const { from, to } = spanOfTask(header, shown);
    return (thread.value ?? 0) === shown.thread && range.value?.from === from && range.value.to === to;
  };
  const opened = useSignal(new Map<number, boolean>());
  const isOpen = (cause: StallRow) => opened.value.get(cause.key) ?? (!isShown(cause) && cause.stalls.some(isShown));
  const fold = (key: number, open: boolean) => {
    opened.value = new Map(opened.value).set(key, open);
  };
  const entered = useComputed(() => {
    const cause = all.value.find(({ stalls }) => stalls.some(isShown));
    return (cause && isOpen(cause) ? cause.stalls.find(isShown) : cause)?.key ?? null;
  });
  const enter = (row: StallRow) => {
    const clears = isShown(row);
    batch(() => {
      if (row.place?.parentKey) fold(row.place.parentKey, true);
      thread.value = clears || header.threads.length === 1 ? null : row.shown.thread;
      range.value = clears ? null : spanOfTask(header, row.shown);
    });
  };
  const rows = (sort: (rows: StallRow[]) => StallRow[]) => {
    const below = (siblings: StallRow[], parentKey: number): StallRow[] =>
      sort(siblings).flatMap((row, index) => {
        const open = row.stalls.length > 1 ? isOpen(row) : undefined;
        const place = { level: parentKey ? 2 : 1, position: index + 1, siblings: siblings.length, parentKey, open };
        return [{ ...row, place }, ...(open ? below(row.stalls, row.key) : [])];
      });
    return below(
      all.value.filter(({ path }) => path.some((id) => matches.value?.[id] ?? true)),
      0,
    );
  };
  return (
    <Grid
      report={report}
      label="Stalls"
      columns={columnsOf(header)}
      sortedBy="Total"
      rows={rows}
      fold={fold}
      enter={enter}
      entered={entered}
    />
  );
}
