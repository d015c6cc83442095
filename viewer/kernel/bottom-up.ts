// Inverting a whole tree costs nodes × depth, so a branch finds its callers only when asked.
import type { Thread } from '../payload/types';
import { outermostCalls } from './reshape';
import type { Timings } from './timings';
import { type Span, sampleAt } from './track';
import type { Tree } from './tree';

/** Calls of one function, merged: each of `nodes` brings the matching `ticks` to `total`. */
export interface Branch {
  fn: number;
  total: number;
  nodes: number[];
  ticks: number[];
}

/** Merges by function the nodes that `offer` adds, largest first. The root is no function, and is left out. */
function merge({ fn }: Tree, offer: (add: (node: number, ticks: number) => void) => void): Branch[] {
  const branches = new Map<number, Branch>();
  offer((node, ticks) => {
    if (node === 0 || !(ticks > 0)) return;
    let branch = branches.get(fn[node]);
    if (!branch) {
      branch = { fn: fn[node], total: 0, nodes: [], ticks: [] };
      branches.set(fn[node], branch);
    }
    branch.total += ticks;
    branch.nodes.push(node);
    branch.ticks.push(ticks);
  });
  return [...branches.values()].sort((a, b) => b.total - a.total);
}

/** The first level of the bottom-up tree: each function's self time. */
export const sampledBranches = (tree: Tree, { self }: Timings): Branch[] =>
  merge(tree, (add) => {
    for (let node = 1; node < self.length; node++) add(node, self[node]);
  });

/** A function's total time, from the calls that are not inside another of its own. */
export function branchOf(tree: Tree, weights: Timings, id: number): Branch {
  const nodes = outermostCalls({ tree, weights }, id);
  const ticks = nodes.map((node) => weights.total[node]);
  return { fn: id, total: ticks.reduce((sum, value) => sum + value, 0), nodes, ticks };
}

/** Splits a branch's time by caller. */
export const callersOf = (tree: Tree, { nodes, ticks }: Branch): Branch[] =>
  merge(tree, (add) => {
    for (let i = 0; i < nodes.length; i++) add(tree.parent[nodes[i]], ticks[i]);
  });

/** The part of a branch's time that has no caller, which `callersOf` leaves out. Its function is the root. */
export function topLevelOf({ parent }: Tree, { nodes, ticks }: Branch): Branch {
  const total = nodes.reduce((sum, node, i) => (parent[node] === 0 ? sum + ticks[i] : sum), 0);
  return { fn: 0, total, nodes: [0], ticks: [total] };
}

export const calleesOf = (tree: Tree, { total }: Timings, { nodes }: Branch): Branch[] =>
  merge(tree, (add) => {
    const { end } = tree;
    for (const node of nodes)
      for (let child = node + 1; child < end[node]; child = end[child]) add(child, total[child]);
  });

/** A function's ticks in each of `count` equal parts of a span. */
export function activityOf({ fn, end }: Tree, calls: Branch, threads: Thread[], { from, to }: Span, count: number) {
  const inside = new Uint8Array(fn.length);
  for (const node of calls.nodes) inside.fill(1, node, end[node]);
  const self = new Float64Array(count);
  const total = new Float64Array(count);
  const step = (to - from) / count;
  for (const { nodes, times } of threads) {
    for (let i = Math.max(0, sampleAt(times, from)); i < nodes.length && times[i] < to; i++) {
      if (!inside[nodes[i]]) continue;
      const start = Math.max(times[i] - from, 0);
      const stop = times[i + 1] - from;
      for (let part = Math.floor(start / step); part < count && part * step < stop; part++) {
        const ticks = Math.min(stop, (part + 1) * step) - Math.max(start, part * step);
        total[part] += ticks;
        if (fn[nodes[i]] === calls.fn) self[part] += ticks;
      }
    }
  }
  return { self, total };
}
