import type { Test } from '../payload/types';
import type { Report } from './report';
import type { Row } from './tables';

/** The key is the test's thread. */
export type TestRow = Row & Test;

export const isNamed = ({ project, file, name }: Test, search: string): boolean =>
  `${project ? `[${project}] ` : ''}${file} ${name}`.toLowerCase().includes(search.trim().toLowerCase());

/** Those whose name or file holds the search, or whose hottest function does. */
export function testRows({ search, matches }: Report, tests: Test[]): TestRow[] {
  const isFound = (test: Test) => isNamed(test, search.value) || matches.value?.[test.hottest ?? 0];
  return tests.map((test, key) => ({ ...test, key, fn: -1 })).filter(isFound);
}

/** The chosen test, or all but those that overlap: each of these counts the others' work too. */
export const countedTests = ({ thread }: Report, tests: Test[]): Test[] =>
  thread.value === null ? tests.filter(({ overlapping }) => !overlapping) : [tests[thread.value]];
