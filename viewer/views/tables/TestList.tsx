import { batch } from '@preact/signals';
import type { Header, Test } from '../../payload/types';
import { hottestTitle } from '../../state/names';
import type { Report } from '../../state/report';
import { isNamed, type TestRow, testRows } from '../../state/tests';
import { formatUnits, labelOf } from '../format';
import { Name, Path } from './cells';
import { type Column, Grid } from './Grid';

function noteOf(header: Header, test: Test): string {
  const notes = [
    test.status !== 'passed' && test.status,
    ...test.budgetsPassed.map((budget) => `over ${budget}`),
    test.grewFrom !== null && `was ${formatUnits(header, test.grewFrom)}`,
    test.overlapping && 'overlaps',
    test.varies && 'may vary',
  ];
  return notes.filter(Boolean).join(', ');
}

function columnsOf(header: Header): Column<TestRow>[] {
  const time = (label: string, field: 'steps' | 'cpu' | 'gc' | 'wall'): Column<TestRow> => ({
    label,
    kind: field === 'cpu' || field === 'steps' ? 'number' : 'number minor',
    cell: (test) => formatUnits(header, test[field] ?? 0),
    sortValue: (test) => test[field] ?? 0,
    largestFirst: true,
  });
  const names = header.tests?.map(({ name }) => name);
  const hottestOf = ({ hottest }: Test) => (hottest === null ? '' : labelOf(header, hottest));
  const isAlarming = (test: Test) => test.overBudget || test.status === 'failed' || test.grewFrom !== null;
  return [
    ...(header.metric === 'steps'
      ? [time('Steps', 'steps')]
      : [time('CPU', 'cpu'), time('GC', 'gc'), time('Wall', 'wall')]),
    {
      label: 'Test',
      kind: 'name',
      cell: (test) => (
        <>
          <Name text={test.name} among={names} />
          <Path text={test.project ? `[${test.project}] ${test.file}` : test.file} title={test.file} />
        </>
      ),
      sortValue: ({ file, name }) => `${file} ${name}`,
    },
    {
      label: 'Note',
      kind: 'note',
      cell: (test) => <span data-verdict={isAlarming(test) ? 'regression' : 'unchanged'}>{noteOf(header, test)}</span>,
      sortValue: (test) => Number(test.overBudget) + Number(isAlarming(test)) + Number(noteOf(header, test) !== ''),
      largestFirst: true,
    },
    {
      label: hottestTitle(header),
      kind: 'location',
      cell: (test) => <Name text={hottestOf(test)} />,
      sortValue: hottestOf,
    },
  ];
}

/** Choosing a test narrows the page to it, and choosing it again shows all. */
export function TestList({ report, tests }: { report: Report; tests: Test[] }) {
  const { header, thread } = report;
  const enter = ({ key }: TestRow) => {
    batch(() => {
      thread.value = thread.value === key ? null : key;
      // The search has found its test, and would go on to hide the test's functions.
      if (isNamed(tests[key], report.search.value)) report.search.value = '';
    });
  };
  return (
    <Grid
      report={report}
      label="Tests"
      columns={columnsOf(header)}
      sortedBy={header.metric === 'steps' ? 'Steps' : 'CPU'}
      rows={(sort) => sort(testRows(report, tests))}
      enter={enter}
      entered={thread}
    />
  );
}
