import type { Samples } from '../payload/types';
import type { Tree } from './tree';

/** By node: the sum of the changes in its subtree. A function's change is spread over its nodes by their self time. */
export function changesBelow({ fn, parent }: Tree, { nodes, times }: Samples, deltaOf: (fn: number) => number) {
  const sums = new Float64Array(fn.length);
  for (let i = 0; i < nodes.length; i++) sums[nodes[i]] += times[i + 1] - times[i];
  const selfOf = new Map<number, number>();
  sums.forEach((self, node) => {
    selfOf.set(fn[node], (selfOf.get(fn[node]) ?? 0) + self);
  });
  sums.forEach((self, node) => {
    sums[node] = self && (deltaOf(fn[node]) * self) / (selfOf.get(fn[node]) as number);
  });
  for (let node = fn.length - 1; node > 0; node--) sums[parent[node]] += sums[node];
  return sums;
}
