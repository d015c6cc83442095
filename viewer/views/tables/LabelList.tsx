import { useComputed } from '@preact/signals';
import type { LabelKey } from '../../payload/types';
import { type LabelRow, labelRows, toggleLabel } from '../../state/labels';
import { hottestTitle } from '../../state/names';
import type { Report } from '../../state/report';
import { formatCount, formatTicks, labelOf } from '../format';
import { labelSwatch } from '../palette';
import { Amount, Name } from './cells';
import { type Column, Grid } from './Grid';

export const titleOfKey = ({ key }: LabelKey): string => (key === 'route' ? 'Routes' : `By ${key}`);

function columnsOf(report: Report, of: LabelKey): Column<LabelRow>[] {
  const { header } = report;
  const isRoute = of.key === 'route';
  const hottestOf = ({ hottest }: LabelRow) => (hottest === null ? '' : labelOf(header, hottest));
  const each = ({ busy, count }: LabelRow) => (count ? busy / count : -1);
  const counted: Column<LabelRow>[] = [
    {
      label: isRoute ? 'Requests' : 'Count',
      kind: 'number minor',
      cell: ({ count }) => (count === null ? '' : formatCount(count)),
      sortValue: ({ count }) => count ?? -1,
      largestFirst: true,
    },
    {
      label: 'Each',
      kind: 'number',
      cell: (row) => (row.count ? formatTicks(header, each(row)) : ''),
      sortValue: each,
      largestFirst: true,
    },
  ];
  return [
    {
      label: 'Total',
      kind: 'amount',
      cell: ({ busy, whole }) => <Amount report={report} ticks={busy} whole={whole} />,
      sortValue: ({ busy }) => busy,
      largestFirst: true,
    },
    ...(of.counts.some((count) => count !== null) ? counted : []),
    {
      label: isRoute ? 'Route' : 'Value',
      kind: 'name',
      cell: ({ key, name }) => (
        <>
          <i class="swatch" style={{ background: labelSwatch(of, key) }} />
          <Name text={name} among={of.values} />
        </>
      ),
      sortValue: ({ name }) => name,
    },
    {
      label: hottestTitle(header),
      kind: 'location',
      cell: (row) => <Name text={hottestOf(row)} />,
      sortValue: hottestOf,
    },
  ];
}

/** Choosing a value narrows the page to it, and choosing it again shows all. */
export function LabelList({ report, of }: { report: Report; of: LabelKey }) {
  const entered = useComputed(() => (report.label.value?.of === of ? report.label.value.index : null));
  return (
    <Grid
      report={report}
      label={titleOfKey(of)}
      columns={columnsOf(report, of)}
      sortedBy="Total"
      rows={(sort) => sort(labelRows(report, of))}
      enter={({ key }) => toggleLabel(report, { of, index: key })}
      entered={entered}
    />
  );
}
