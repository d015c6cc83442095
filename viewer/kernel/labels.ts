// Cuts and sums samples by their labels.
import type { LabelKey, Samples, Thread } from '../payload/types';
import { ticksIn } from './clocks';
import { type Span, sampleAt } from './track';
import type { Tree } from './tree';

/** The index of the value that a label set has for a key, or -1. */
export const valueIn = (of: LabelKey, set: number): number => of.valueOfSet[set] ?? of.valueOfOthers;

function forEachRun({ labelRuns }: Thread, visit: (set: number, first: number, stop: number) => void): void {
  for (let i = 0, first = 0; i < labelRuns.length; first += labelRuns[i], i += 2) {
    visit(labelRuns[i + 1], first, first + labelRuns[i]);
  }
}

/** The samples of the other label sets become gaps, as in the addon's filter. */
export function keepLabelled(thread: Thread, isKept: (set: number) => boolean): Thread {
  const nodes = new Uint32Array(thread.nodes.length);
  forEachRun(thread, (set, first, stop) => {
    if (isKept(set)) nodes.set(thread.nodes.subarray(first, stop), first);
  });
  return { ...thread, nodes };
}

/** For each value of a key that has any: the self ticks of each function. The samples at the edges are clipped. */
export function timeLabels({ fn }: Tree, threads: Thread[], of: LabelKey, range: Span | null, withoutStarved = false) {
  const span = range ?? { from: 0, to: Infinity };
  const selfOf = new Map<number, Map<number, number>>();
  for (const thread of threads.filter(({ timeline }) => timeline || !range)) {
    const { nodes, times } = thread;
    const firstInRange = sampleAt(times, span.from);
    forEachRun(thread, (set, first, stop) => {
      const self = selfOf.get(valueIn(of, set)) ?? new Map<number, number>();
      for (let i = Math.max(first, firstInRange); i < stop && times[i] < span.to; i++) {
        const id = fn[nodes[i]];
        if (id !== 0) self.set(id, (self.get(id) ?? 0) + ticksIn(span, thread, i, withoutStarved));
      }
      if (self.size > 0) selfOf.set(valueIn(of, set), self);
    });
  }
  return selfOf;
}

/** The same samples with a group in place of each node, or 0 where `counts` refuses the node. */
export function groupByLabel(thread: Thread, groupOf: (set: number) => number, counts: (node: number) => boolean) {
  const nodes = new Uint32Array(thread.nodes.length);
  forEachRun(thread, (set, first, stop) => {
    const group = groupOf(set);
    for (let i = first; i < stop; i++) if (counts(thread.nodes[i])) nodes[i] = group;
  });
  return { nodes, times: thread.times } satisfies Samples;
}
