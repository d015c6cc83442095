// The rows of the flat tables, and the orders that all tables share.
import { timeGroups } from '../kernel/timings';
import type { Change, Comparison } from '../payload/types';
import { placeOf } from './names';
import type { Report } from './report';

export interface Row {
  /** Names the row through changes of order, range and search. */
  key: number;
  /** The function that choosing the row selects, or -1. */
  fn: number;
  /** In trees only. */
  place?: Place;
}

export interface Place {
  /** From 1; so is `position`. */
  level: number;
  position: number;
  siblings: number;
  parentKey: number;
  /** Undefined with nothing below. */
  open: boolean | undefined;
}

/** In ticks. */
export interface TimedRow extends Row {
  self: number;
  total: number;
}

export interface GroupRow extends TimedRow {
  name: string;
  count: number;
  hottest: number;
}

export type ChangeRow = Row & Change;
export type Grouping = 'file' | 'package';

/** One file or package. */
export interface Scope {
  by: Grouping;
  id: number;
}

/** Works each row's value out once, since making text is slow beside comparing it. */
export function sorted<R>(rows: R[], sortValue: (row: R) => number | string, descending: boolean): R[] {
  if (rows.length < 2) return rows;
  const values = rows.map(sortValue).map((value) => (typeof value === 'string' ? value.toLowerCase() : value));
  const sign = descending ? -1 : 1;
  return [...rows.keys()]
    .sort((a, b) => (values[a] < values[b] ? -sign : values[a] > values[b] ? sign : 0))
    .map((index) => rows[index]);
}

export const heaviest = <R extends { total: number }>(rows: R[]): R | undefined =>
  rows.reduce((most, row) => (row.total > most.total ? row : most), rows[0]);

export const groupNames = ({ header }: Report, by: Grouping) => (by === 'file' ? header.files : header.packages);

/** The busy functions, hottest first. */
function busyFunctions({ functions, isIdle }: Report): TimedRow[] {
  const { self, total } = functions.value;
  const rows = [];
  for (let fn = 1; fn < total.length; fn++) {
    if (total[fn] > 0 && !isIdle(fn)) rows.push({ key: fn, fn, self: self[fn], total: total[fn] });
  }
  return rows.sort((a, b) => b.self - a.self || b.total - a.total);
}

export function functionRows(report: Report, scope?: Scope): TimedRow[] {
  const matches = report.matches.value;
  return busyFunctions(report).filter(
    ({ fn }) => (!matches || matches[fn]) && (!scope || report.header.functions[scope.by][fn] === scope.id),
  );
}

/** During a search, every figure of a group is of its matches alone. */
export function groupRows(report: Report, by: Grouping, scope?: Scope): GroupRow[] {
  const names = groupNames(report, by);
  const matches = report.matches.value;
  const groupOf = report.header.functions[by].map((group, fn) => (!matches || matches[fn] ? group : -1));
  const { self, total } = timeGroups(report.tree, report.nodes.value, names.length, groupOf);
  const rows = new Map<number, GroupRow>();
  for (const { fn } of functionRows(report, scope)) {
    const key = groupOf[fn];
    const row = rows.get(key);
    if (row) row.count++;
    else if (key >= 0) {
      rows.set(key, { key, fn: -1, self: self[key], total: total[key], name: names[key], count: 1, hottest: fn });
    }
  }
  return [...rows.values()];
}

export function changeRows({ header, matches, search }: Report, { functions, changeOf }: Comparison): ChangeRow[] {
  const rows = functions.map((change, key) => ({ ...change, key, fn: -1 }));
  for (const [fn, index] of changeOf.entries()) if (index >= 0) rows[index].fn = fn;
  const found = matches.value;
  if (!found) return rows;
  // What has vanished is not in the profile, where the page's search looks.
  const text = search.value.trim().toLowerCase();
  return rows.filter(({ fn, name, file, line }) =>
    fn >= 0 ? found[fn] : `${name}\n${placeOf(header, file, line)}`.toLowerCase().includes(text),
  );
}
