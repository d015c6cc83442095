import type { Header, Test } from '../../payload/types';
import type { Report } from '../../state/report';
import { type TestRow, testRows } from '../../state/tests';
import { formatUnits, labelOf } from '../format';
import { Path } from './cells';
import { type Column, Grid } from './Grid';

function noteOf(header: Header, test: Test): string {
  if (test.overBudget) return `over ${formatUnits(header, test.budget ?? 0)}`;
  if (test.status !== 'passed') return test.status;
  if (test.grewFrom !== null) return `was ${formatUnits(header, test.grewFrom)}`;
  return test.overlapping ? 'overlaps' : '';
}

function columnsOf(header: Header): Column<TestRow>[] {
  const time = (label: string, field: 'cpu' | 'gc' | 'wall'): Column<TestRow> => ({
    label,
    kind: 'number',
    cell: (test) => formatUnits(header, test[field]),
    sortValue: (test) => test[field],
    largestFirst: true,
  });
  const hottestOf = ({ hottest }: Test) => (hottest === null ? '' : labelOf(header, hottest));
  const isAlarming = (test: Test) => test.overBudget || test.status === 'failed' || test.grewFrom !== null;
  return [
    time('CPU', 'cpu'),
    time('GC', 'gc'),
    time('Wall', 'wall'),
    {
      label: 'Test',
      kind: 'name',
      cell: (test) => (
        <>
          <span title={test.name}>{test.name}</span>
          <Path text={test.project ? `[${test.project}] ${test.file}` : test.file} title={test.file} />
        </>
      ),
      sortValue: ({ file, name }) => `${file} ${name}`,
    },
    {
      label: 'Note',
      kind: 'package',
      cell: (test) => <span data-verdict={isAlarming(test) ? 'regression' : 'unchanged'}>{noteOf(header, test)}</span>,
      sortValue: (test) => Number(test.overBudget) + Number(isAlarming(test)) + Number(noteOf(header, test) !== ''),
      largestFirst: true,
    },
    {
      label: 'Hottest function',
      kind: 'location',
      cell: (test) => <span>{hottestOf(test)}</span>,
      sortValue: hottestOf,
    },
  ];
}

/** Choosing a test narrows the page to it, and choosing it again shows all. */
export function TestList({ report, tests }: { report: Report; tests: Test[] }) {
  const { header, thread } = report;
  const enter = ({ key }: TestRow) => {
    thread.value = thread.value === key ? null : key;
  };
  return (
    <Grid
      report={report}
      label="Tests"
      columns={columnsOf(header)}
      sortedBy="CPU"
      rows={(sort) => sort(testRows(report, tests))}
      enter={enter}
      entered={thread}
    />
  );
}
