import type { Grown } from '../../payload/types';
import type { Report } from '../../state/report';
import type { Row } from '../../state/tables';
import { formatCount, formatUnits, nameOf, placeOf } from '../format';
import { Name, Path } from './cells';
import { type Column, Grid } from './Grid';

/** The functions that grew most since a suite's baseline. */
export function GrowthList({ report, functions }: { report: Report; functions: Grown[] }) {
  const { header, matches } = report;
  const figure = (label: string, kind: string, sortValue: (row: Grown) => number, sign = ''): Column<Grown> => ({
    label,
    kind,
    cell: (row) => sign + formatUnits(header, sortValue(row)),
    sortValue,
    largestFirst: true,
  });
  const columns: Column<Row & Grown>[] = [
    figure('Growth', 'number', ({ base, head }) => head - base, '+'),
    figure('Was', 'number minor', ({ base }) => base),
    figure('Now', 'number minor', ({ head }) => head),
    { ...figure('Tests', 'number minor', ({ tests }) => tests), cell: ({ tests }) => formatCount(tests) },
    {
      label: 'Function',
      kind: 'name',
      cell: ({ fn, name, file, line }) => (
        <>
          <Name text={fn > 0 ? nameOf(header, fn) : name} />
          <Path text={placeOf(header, file, line)} />
        </>
      ),
      sortValue: ({ name }) => name,
    },
    {
      label: 'Called from',
      kind: 'location',
      cell: ({ caller = '' }) => <Name text={caller} />,
      sortValue: ({ caller = '' }) => caller,
    },
  ];
  const rows = () =>
    functions.map((row, key) => ({ ...row, key })).filter(({ fn }) => !matches.value || matches.value[fn]);
  return <Grid report={report} label="Growth" columns={columns} sortedBy="Growth" rows={(sort) => sort(rows())} />;
}
