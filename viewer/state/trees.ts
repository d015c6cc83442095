// A tree is shown as the list of its open rows. Only those rows are ever made.
import { computed, signal } from '@preact/signals';
import { type Branch, callersOf, sampledBranches, topLevelOf } from '../kernel/bottom-up';
import { outermostCalls } from '../kernel/reshape';
import type { Report } from './report';
import { heaviest, type Place, type TimedRow } from './tables';

interface TreeRow extends TimedRow {
  /** Null with nothing below. */
  children: (() => TreeRow[]) | null;
  startsOpen: boolean;
}

/** By node: whether it or one of its callers matches the search. */
function underMatches({ tree: { fn, parent } }: Report, matches: Uint8Array): Uint8Array {
  const under = new Uint8Array(fn.length);
  for (let node = 1; node < fn.length; node++) under[node] = matches[fn[node]] | under[parent[node]];
  return under;
}

/** Starts open along the path that holds most of the busy time, or along the paths to a search's matches. */
function topDown(report: Report): TreeRow[] {
  const { fn, parent, end } = report.tree;
  const { self, total } = report.nodes.value;
  const { busy } = report.totals.value;
  const matches = report.matches.value;
  const under = matches && underMatches(report, matches);
  const kept = under?.slice();
  if (kept) for (let node = fn.length - 1; node > 0; node--) if (kept[node] && total[node] > 0) kept[parent[node]] = 1;

  function callees(node: number): number[] {
    const found = [];
    for (let child = node + 1; child < end[node]; child = end[child]) {
      if (total[child] > 0 && !report.isIdle(fn[child]) && (!kept || kept[child])) found.push(child);
    }
    return found;
  }
  function rowOf(node: number): TreeRow {
    const below = callees(node);
    return {
      key: node,
      fn: fn[node],
      self: self[node],
      total: total[node],
      children: below.length > 0 ? () => below.map(rowOf) : null,
      startsOpen: under ? !under[node] : total[node] > busy / 2,
    };
  }
  return callees(0).map(rowOf);
}

/** Starts closed even in a search, since the paths to its matches can number nodes × depth. */
function bottomUp(report: Report, keys: Map<string, number>): TreeRow[] {
  const { tree } = report;
  const matches = report.matches.value;
  const under = matches && underMatches(report, matches);

  const partsOf = (branch: Branch) =>
    [...callersOf(tree, branch), topLevelOf(tree, branch)].filter(({ total }) => total > 0);

  function rowsOf(branches: Branch[], parentKey: number, pastMatch: boolean): TreeRow[] {
    const kept = branches.filter(({ nodes }) => pastMatch || !under || nodes.some((node) => under[node]));
    return kept.map((branch) => {
      const { fn, total, nodes } = branch;
      const path = `${parentKey} ${fn}`;
      const key = keys.get(path) ?? keys.size + 1;
      keys.set(path, key);
      let callers: TreeRow[] | undefined;
      const children = () => (callers ??= rowsOf(partsOf(branch), key, pastMatch || !!matches?.[fn]));
      const isCalled = nodes.some((node) => tree.parent[node] !== 0);
      return { key, fn, self: parentKey ? 0 : total, total, children: isCalled ? children : null, startsOpen: false };
    });
  }
  const busy = sampledBranches(tree, report.nodes.value).filter(({ fn }) => !report.isIdle(fn));
  return rowsOf(busy, 0, false);
}

/** The functions on the way from a tree's top to the largest row of `id`. */
function pathTo(report: Report, id: number, isTopDown: boolean): number[] {
  const { tree } = report;
  const weights = report.nodes.value;
  const largest = (nodes: number[], by: Float64Array) => nodes.reduce((a, b) => (by[b] > by[a] ? b : a), nodes[0] ?? 0);
  const call = largest(outermostCalls({ tree, weights }, id), weights.total);
  const climb = (from: number, stop: number) => {
    const path = [];
    for (let node = from; node !== stop; node = tree.parent[node]) path.push(tree.fn[node]);
    return path;
  };
  if (isTopDown || call === 0) return climb(call, 0).reverse();
  if (report.functions.value.self[id] > 0) return [id];
  // Without time of its own it is only a caller, under the hottest of what it calls.
  const below = Array.from({ length: tree.end[call] - call }, (_, i) => call + i);
  return climb(largest(below, weights.self), tree.parent[call]);
}

export function createTree(report: Report, kind: 'top-down' | 'bottom-up') {
  const keys = new Map<string, number>();
  const roots = computed(() => (kind === 'top-down' ? topDown(report) : bottomUp(report, keys)));
  /** What the reader has opened and closed. It outlasts a change of range, and each search starts afresh. */
  const folds = computed(() => ({ search: report.search.value, chosen: signal(new Map<number, boolean>()) }));

  function rows(sort: (siblings: TimedRow[]) => TimedRow[]): TimedRow[] {
    const chosen = folds.value.chosen.value;
    const shown: TimedRow[] = [];
    const pending: (TreeRow & { place: Place })[] = [];
    const push = (children: TreeRow[], level: number, parentKey: number) => {
      const siblings = sort(children) as TreeRow[];
      for (let position = siblings.length; position > 0; position--) {
        const row = siblings[position - 1];
        const open = row.children ? (chosen.get(row.key) ?? row.startsOpen) : undefined;
        pending.push(Object.assign(row, { place: { level, position, siblings: siblings.length, parentKey, open } }));
      }
    };
    push(roots.value, 1, 0);
    for (let row = pending.pop(); row; row = pending.pop()) {
      // A copy of the figures alone, so that a row already drawn never changes.
      const { key, fn, self, total, place } = row;
      shown.push({ key, fn, self, total, place });
      if (place.open && row.children) push(row.children(), place.level + 1, key);
    }
    return shown;
  }

  function fold(key: number, open: boolean): void {
    const { chosen } = folds.value;
    chosen.value = new Map(chosen.value).set(key, open);
  }

  /** Opens the rows that `pick` chooses, level by level, but for the last. It returns that one's key. */
  function descend(top: TreeRow[], pick: (rows: TreeRow[], level: number) => TreeRow | undefined): number | undefined {
    const path: number[] = [];
    for (let row = pick(top, 0); row; row = pick(row.children?.() ?? [], path.length)) path.push(row.key);
    const last = path.pop();
    const { chosen } = folds.value;
    chosen.value = new Map([...chosen.value, ...path.map((key) => [key, true] as const)]);
    return last;
  }

  function openTo(id: number): number | undefined {
    const path = pathTo(report, id, kind === 'top-down');
    return descend(roots.value, (rows, level) => rows.find(({ fn }) => fn === path[level]));
  }

  /** `chain` has the keys from the top to the row to start at. */
  const openHeaviest = (chain: number[]) =>
    descend(roots.value, (rows, level) => rows.find(({ key }) => key === chain[level]) ?? heaviest(rows));

  return { rows, fold, openTo, openHeaviest };
}
