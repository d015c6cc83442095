import type { Comparison } from '../../payload/types';
import { hottestTitle } from '../../state/names';
import type { Report } from '../../state/report';
import type { ChangeRow, Grouping, GroupRow, TimedRow } from '../../state/tables';
import { formatInterval, formatSigned, hasIntervals, relativeChange } from '../changes';
import { formatCount, formatUnits, labelOf, locationOf, nameOf, placeOf } from '../format';
import { functionSwatch } from '../palette';
import { Amount, FunctionName, IntervalBar, Name, Path } from './cells';
import type { Column } from './Grid';

export const amountColumn = (report: Report, label: string, field: 'self' | 'total'): Column<TimedRow> => ({
  label,
  kind: 'amount',
  cell: (row) => <Amount report={report} ticks={row[field]} />,
  sortValue: (row) => row[field],
  largestFirst: true,
});

export const timeColumns = (report: Report) => [
  amountColumn(report, 'Self', 'self'),
  ...(report.hasStacks ? [amountColumn(report, 'Total', 'total')] : []),
];

/** Sorts as text, with line 9 before line 10. */
const placeOrder = (file: string, line: number | null) => `${file} ${String(line ?? 0).padStart(10, '0')}`;

export function functionColumns({ header }: Report): Column<TimedRow>[] {
  const { functions, files, packages } = header;
  return [
    {
      label: 'Function',
      kind: 'name',
      cell: ({ fn }) => <FunctionName header={header} id={fn} />,
      sortValue: ({ fn }) => labelOf(header, fn),
    },
    {
      label: 'Package',
      kind: 'package',
      cell: ({ fn }) => <span>{fn > 0 && packages[functions.package[fn]]}</span>,
      sortValue: ({ fn }) => packages[functions.package[fn]] ?? '',
    },
    {
      label: 'Location',
      kind: 'location',
      cell: ({ fn }) => <Path text={locationOf(header, fn)} title={files[functions.file[fn]]} />,
      sortValue: ({ fn }) => placeOrder(placeOf(header, files[functions.file[fn]]), functions.line[fn]),
    },
  ];
}

export const groupLabel = ({ header }: Report, by: Grouping, name: string) =>
  by === 'file' ? placeOf(header, name) : name;

export function groupColumns(report: Report, by: Grouping): Column<GroupRow>[] {
  const { header } = report;
  return [
    ...timeColumns(report),
    {
      label: by === 'file' ? 'File' : 'Package',
      kind: 'name',
      cell: ({ name, hottest }) => (
        <>
          <i class="swatch" style={{ background: functionSwatch(header, hottest) }} />
          <Path text={groupLabel(report, by, name)} title={name} />
        </>
      ),
      sortValue: ({ name }) => groupLabel(report, by, name),
    },
    {
      label: 'Functions',
      kind: 'number minor',
      cell: ({ count }) => formatCount(count),
      sortValue: ({ count }) => count,
      largestFirst: true,
    },
    {
      label: hottestTitle(header),
      kind: 'location',
      cell: ({ hottest }) => <Name text={labelOf(header, hottest)} />,
      sortValue: ({ hottest }) => labelOf(header, hottest),
    },
  ];
}

const VERDICT_ORDER = ['regression', 'improvement', 'inconclusive', 'unchanged'];

export function changeColumns({ header }: Report, { functions }: Comparison): Column<ChangeRow>[] {
  const reach = functions.reduce((most, { low, high }) => Math.max(most, -low, high), 0);
  const nameOfChange = ({ fn, name }: ChangeRow) => (fn > 0 ? nameOf(header, fn) : name);
  const mean = (label: string, field: 'base' | 'head'): Column<ChangeRow> => ({
    label,
    kind: 'number',
    cell: (row) => formatUnits(header, row[field]),
    sortValue: (row) => row[field],
    largestFirst: true,
  });
  return [
    {
      label: 'Verdict',
      kind: 'judged',
      cell: ({ verdict }) => <span data-verdict={verdict}>{verdict}</span>,
      sortValue: ({ verdict }) => VERDICT_ORDER.indexOf(verdict),
    },
    {
      label: 'Function',
      kind: 'name',
      cell: (row) => (
        <>
          <i class="swatch" style={{ background: row.fn < 0 ? 'var(--line)' : functionSwatch(header, row.fn) }} />
          <Name text={nameOfChange(row)} />
          <Path text={placeOf(header, row.file, row.line)} title={row.file ?? undefined} />
        </>
      ),
      sortValue: nameOfChange,
    },
    mean('Base', 'base'),
    mean('Head', 'head'),
    {
      label: 'Change',
      kind: 'delta',
      cell: (row) => (
        <>
          <span data-verdict={row.verdict}>{formatSigned(header, row.delta)}</span>
          <small>{relativeChange(row)}</small>
        </>
      ),
      sortValue: ({ delta }) => delta,
      largestFirst: true,
    },
    {
      label: '95% interval',
      kind: 'interval',
      cell: (row) => (
        <>
          {hasIntervals(header) && <IntervalBar change={row} reach={reach} />}
          <small>{formatInterval(header, row)}</small>
        </>
      ),
      sortValue: ({ low }) => low,
      largestFirst: true,
    },
  ];
}
