import { batch } from '@preact/signals';
import type { Import, ImportedPackage } from '../../payload/types';
import { createImportTree, type ImportRow, loadingTime } from '../../state/imports';
import type { Report } from '../../state/report';
import type { Row } from '../../state/tables';
import { formatCount, placeOf } from '../format';
import { Amount, Name, Path } from './cells';
import { type Column, Grid } from './Grid';

type Timed = { self: number; total: number };

function timeColumns(report: Report, modules: Import[]): Column<Timed>[] {
  const { header } = report;
  const whole = loadingTime(modules) * header.scale;
  const time = (label: string, field: 'self' | 'total', kind: string): Column<Timed> => ({
    label,
    kind,
    cell: (row) => <Amount report={report} ticks={row[field] * header.scale} whole={whole} />,
    sortValue: (row) => row[field],
    largestFirst: true,
  });
  return [time('Self', 'self', 'amount minor'), time('Total', 'total', 'amount')];
}

function columnsOf(report: Report, modules: Import[]): Column<ImportRow>[] {
  const { header } = report;
  return [
    ...timeColumns(report, modules),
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

/** Choosing a package finds its modules in the tree. */
export function ImportedPackages({ report, modules }: { report: Report; modules: Import[] }) {
  const { header, search, tab } = report;
  const importerOf = ({ chain }: ImportedPackage) => placeOf(header, chain.at(-1));
  const columns: Column<Row & ImportedPackage>[] = [
    ...timeColumns(report, modules),
    { label: 'Package', kind: 'name', cell: ({ name }) => <Name text={name} />, sortValue: ({ name }) => name },
    {
      label: 'Modules',
      kind: 'number minor',
      cell: (row) => formatCount(row.modules),
      sortValue: (row) => row.modules,
      largestFirst: true,
    },
    { label: 'First through', kind: 'location', cell: (row) => <Path text={importerOf(row)} />, sortValue: importerOf },
  ];
  const rows = () =>
    (header.importedPackages ?? [])
      .map((row, key) => ({ ...row, key, fn: -1 }))
      .filter(({ name }) => name.toLowerCase().includes(search.value.trim().toLowerCase()));
  const enter = ({ name }: ImportedPackage) =>
    batch(() => {
      search.value = name;
      tab.value = 'imports';
    });
  return (
    <Grid
      report={report}
      label="Loading"
      columns={columns}
      sortedBy="Total"
      rows={(sort) => sort(rows())}
      enter={enter}
    />
  );
}
