import { MEMORY_KINDS, type MemoryRow, memoryRows } from '../../state/memory';
import { threadNames } from '../../state/names';
import type { Report } from '../../state/report';
import { formatTicks } from '../format';
import { Name } from './cells';
import { figureColumn, MINOR } from './figures';
import { type Column, Grid } from './Grid';

export function MemoryList({ report }: { report: Report }) {
  const { header } = report;
  const bytes = (value: number) => formatTicks({ ...header, unit: 'bytes', scale: 1 }, value);
  const signed = (value: number) => (value < 0 ? '-' : '+') + bytes(Math.abs(value));
  const title = ({ kind, thread }: MemoryRow) =>
    MEMORY_KINDS[kind] + (header.threads.length > 1 ? ` of ${threadNames(header)[thread]}` : '');
  const columns: Column<MemoryRow>[] = [
    figureColumn('Start', (row) => row.start, bytes, MINOR),
    figureColumn('End', (row) => row.end, bytes, MINOR),
    figureColumn('Change', (row) => row.end - row.start, signed, 'number signed'),
    figureColumn('Peak', (row) => row.peak, bytes),
    {
      label: 'Memory',
      kind: 'name',
      cell: (row) => (
        <>
          <i class="swatch" data-memory={row.kind} />
          <Name text={title(row)} />
        </>
      ),
      sortValue: title,
    },
  ];
  return (
    <Grid report={report} label="Memory" columns={columns} sortedBy="Peak" rows={(sort) => sort(memoryRows(report))} />
  );
}
