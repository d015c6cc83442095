// A tree is shown as the list of its open rows. Only those rows are ever made.
import { computed } from '@preact/signals';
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
  const { counted: busy } = report.totals.value;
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

/** The key of a caller's row. It depends on the path alone, so that a link can name the row. */
function keyUnder(parentKey: number, fn: number, functionCount: number): number {
  const mixed = Math.imul(parentKey ^ Math.imul(parentKey / 2 ** 32, 0x85ebca6b), 0x9e3779b1);
  return (parentKey && 1 + ((mixed ^ (mixed << 13)) >>> 2)) * functionCount + fn;
}

/** Starts closed even in a search, since the paths to its matches can number nodes × depth. */
function bottomUp(report: Report): TreeRow[] {
  const { tree } = report;
  const matches = report.matches.value;
  const under = matches && underMatches(report, matches);

  const partsOf = (branch: Branch) =>
    [...callersOf(tree, branch), topLevelOf(tree, branch)].filter(({ total }) => total > 0);

  function rowsOf(branches: Branch[], parentKey: number, pastMatch: boolean): TreeRow[] {
    const kept = branches.filter(({ nodes }) => pastMatch || !under || nodes.some((node) => under[node]));
    return kept.map((branch) => {
      const { fn, total, nodes } = branch;
      const key = keyUnder(parentKey, fn, report.header.functions.name.length);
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
  const roots = computed(() => (kind === 'top-down' ? topDown(report) : bottomUp(report)));
  const { folds } = report.tablePlace(kind);
  const chosenFolds = () => (folds.value.search === report.search.value ? folds.value.chosen : new Map());

  function choose(changes: [key: number, open: boolean][]): void {
    folds.value = { search: report.search.value, chosen: new Map([...chosenFolds(), ...changes]) };
  }

  function rows(sort: (siblings: TimedRow[]) => TimedRow[]): TimedRow[] {
    const chosen = chosenFolds();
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

  const fold = (key: number, open: boolean) => choose([[key, open]]);

  /** The rows that `pick` chooses, level by level. */
  function descend(pick: (rows: TreeRow[], level: number) => TreeRow | undefined): TreeRow[] {
    const path: TreeRow[] = [];
    for (let row = pick(roots.value, 0); row; row = pick(row.children?.() ?? [], path.length)) path.push(row);
    return path;
  }

  /** Opens a path but for its last row, and returns that one's key. */
  function open(path: TreeRow[]): number | undefined {
    const chosen = chosenFolds();
    const closed = path.slice(0, -1).filter(({ key, startsOpen }) => !(chosen.get(key) ?? startsOpen));
    choose(closed.map(({ key }) => [key, true]));
    return path.at(-1)?.key;
  }

  function openTo(id: number): number | undefined {
    const fns = pathTo(report, id, kind === 'top-down');
    const path = descend((rows, level) => rows.find(({ fn }) => fn === fns[level]));
    // A search may have left the function out.
    return path.length === fns.length ? open(path) : undefined;
  }

  /** `chain` has the keys from the top to the row to start at. */
  const openHeaviest = (chain: number[]) =>
    open(descend((rows, level) => rows.find(({ key }) => key === chain[level]) ?? heaviest(rows)));

  return { rows, fold, openTo, openHeaviest };
}
