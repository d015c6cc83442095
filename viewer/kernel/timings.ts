import type { Thread } from '../payload/types';
import { ticksIn } from './clocks';
import { type Span, sampleAt } from './track';
import type { Tree } from './tree';

/** Ticks and self samples, by node or by group. */
export interface Timings {
  self: Float64Array;
  total: Float64Array;
  samples: Float64Array;
}

const zeros = (count: number): Timings => ({
  self: new Float64Array(count),
  total: new Float64Array(count),
  samples: new Float64Array(count),
});

function addSamples({ self, samples }: Timings, thread: Thread, span: Span, withoutStarved: boolean): void {
  const [{ nodes, times, repeats }, { from, to }] = [thread, span];
  for (let i = from > times[0] ? sampleAt(times, from) : 0; i < nodes.length && times[i] < to; i++) {
    self[nodes[i]] += ticksIn(span, thread, i, withoutStarved);
    samples[nodes[i]] += repeats ? repeats[i] : 1;
  }
}

/** How much of a span is not a gap. */
export function sampledTicks({ nodes, times }: Thread, { from, to }: Span): number {
  let ticks = 0;
  for (let i = Math.max(0, sampleAt(times, from)); i < nodes.length && times[i] < to; i++) {
    if (nodes[i] !== 0) ticks += Math.max(0, Math.min(times[i + 1], to) - Math.max(times[i], from));
  }
  return ticks;
}

/**
 * The timings of each node over some threads, with the samples at the edges of `range` clipped.
 * A thread without a timeline has no samples in any range, as in a slice.
 */
export function timeNodes({ parent }: Tree, threads: Thread[], range?: Span, withoutStarved = false): Timings {
  const timings = zeros(parent.length);
  for (const thread of threads) {
    if (!range || thread.timeline) addSamples(timings, thread, range ?? { from: 0, to: Infinity }, withoutStarved);
  }
  const { self, total, samples } = timings;
  self[0] = samples[0] = 0;
  total.set(self);
  for (let node = parent.length - 1; node > 0; node--) total[parent[node]] += total[node];
  return timings;
}

/** A thread's ticks in the nodes that `counts` marks, clipped to `range` as in `timeNodes`. */
export function timeThread({ nodes, times, timeline }: Thread, counts: Uint8Array, range?: Span): number {
  if (range && !timeline) return 0;
  const { from, to } = range ?? { from: 0, to: Infinity };
  let ticks = 0;
  for (let i = Math.max(0, sampleAt(times, from)); i < nodes.length && times[i] < to; i++) {
    if (counts[nodes[i]]) ticks += Math.min(times[i + 1], to) - Math.max(times[i], from);
  }
  return ticks;
}

/**
 * Sums nodes into groups of functions (files, packages, categories), or into functions without `groupOf`.
 * A group counts once in `total`, however often it recurs. A function whose group is -1 is left out.
 */
export function timeGroups({ fn, end }: Tree, nodes: Timings, count: number, groupOf?: number[]): Timings {
  const groups = zeros(count);
  const countedUntil = new Uint32Array(count);
  for (let node = 1; node < fn.length; node++) {
    const group = groupOf ? groupOf[fn[node]] : fn[node];
    if (group < 0) continue;
    groups.self[group] += nodes.self[node];
    groups.samples[group] += nodes.samples[node];
    if (node >= countedUntil[group]) {
      groups.total[group] += nodes.total[node];
      countedUntil[group] = end[node];
    }
  }
  return groups;
}
