import type { Import } from '../../payload/types';
import { createImportTree, type ImportRow, loadingTime } from '../../state/imports';
import type { Report } from '../../state/report';
import { placeOf } from '../format';
import { Amount, Path } from './cells';
import { type Column, Grid } from './Grid';

function columnsOf(report: Report, modules: Import[]): Column<ImportRow>[] {
  const { header } = report;
  const whole = loadingTime(modules) * header.scale;
  const time = (label: string, field: 'self' | 'total', kind: string): Column<ImportRow> => ({
    label,
    kind,
    cell: (row) => <Amount report={report} ticks={row[field] * header.scale} whole={whole} />,
    sortValue: (row) => row[field],
    largestFirst: true,
  });
  return [
    time('Self', 'self', 'amount minor'),
    time('Total', 'total', 'amount'),
    {
      label: 'Module',
      kind: 'name',
      cell: ({ file }) => <Path text={placeOf(header, file)} title={file} />,
      sortValue: ({ file }) => placeOf(header, file),
    },
    { label: 'Package', kind: 'package', cell: (row) => <span>{row.package}</span>, sortValue: (row) => row.package },
  ];
}

/** What the reader has opened outlasts a change of tab. */
const trees = new WeakMap<Report, ReturnType<typeof createImportTree>>();

export function ImportTree({ report, modules }: { report: Report; modules: Import[] }) {
  const textOf = (module: Import) => `${placeOf(report.header, module.file)}\n${module.package}`;
  const tree = trees.get(report) ?? createImportTree(report, modules, textOf);
  trees.set(report, tree);
  return <Grid report={report} label="Imports" columns={columnsOf(report, modules)} sortedBy="Total" {...tree} />;
}
