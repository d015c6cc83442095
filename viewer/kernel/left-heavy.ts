import type { Samples } from '../payload/types';
import type { Timings } from './timings';
import type { Tree } from './tree';

/**
 * The left-heavy layout as samples, one for each node with self time, so that it is drawn like a thread.
 * A node's callees come first, largest first, then its own time. Functions that `omit` accepts are left out.
 */
export function leftHeavy(
  { parent, end, fn }: Tree,
  { self, total }: Pick<Timings, 'self' | 'total'>,
  omit: (fn: number) => boolean,
): Samples {
  const hasSample = (node: number) => self[node] > 0 && !omit(fn[node]);
  const sizes = new Uint32Array(parent.length);
  for (let node = parent.length - 1; node > 0; node--) {
    if (hasSample(node)) sizes[node]++;
    sizes[parent[node]] += sizes[node];
  }

  const nodes = new Uint32Array(sizes[0]);
  const firstSlot = new Uint32Array(parent.length);
  const largestFirst = (a: number, b: number) => total[b] - total[a];
  for (let node = 0; node < parent.length; node++) {
    const children = [];
    for (let child = node + 1; child < end[node]; child = end[child]) if (sizes[child] > 0) children.push(child);
    if (children.length > 1) children.sort(largestFirst);
    let slot = firstSlot[node];
    for (const child of children) {
      firstSlot[child] = slot;
      slot += sizes[child];
    }
    if (hasSample(node)) nodes[slot] = node;
  }

  const times = new Float64Array(nodes.length + 1);
  for (let i = 0; i < nodes.length; i++) times[i + 1] = times[i] + self[nodes[i]];
  return { nodes, times };
}
