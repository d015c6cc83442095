// Finds marked nodes in a flame graph, whether or not they are wide enough to be drawn.
import type { Call } from './flame';
import { type Span, sampleAt, type Track } from './track';
import type { Tree } from './tree';

function forEachSample({ nodes, times }: Track, span: Span, visit: (node: number, from: number, to: number) => void) {
  for (let i = Math.max(0, sampleAt(times, span.from)); i < nodes.length && times[i] < span.to; i++) {
    visit(nodes[i], Math.max(times[i], span.from), Math.min(times[i + 1], span.to));
  }
}

/** The marked nodes that have time in `span`, largest first. A recursion counts once, at its outermost call. */
export function markedStacks({ parent, fn, end }: Tree, track: Track, span: Span, marked: Uint8Array): number[] {
  const total = new Float64Array(fn.length);
  forEachSample(track, span, (node, from, to) => {
    total[node] += to - from;
  });
  for (let node = fn.length - 1; node > 0; node--) total[parent[node]] += total[node];
  const countedUntil: number[] = [];
  const found = [];
  for (let node = 1; node < fn.length; node++) {
    if (!marked[node] || total[node] === 0 || node < countedUntil[fn[node]]) continue;
    countedUntil[fn[node]] = end[node];
    found.push(node);
  }
  return found.sort((a, b) => total[b] - total[a]);
}

export function longestCall({ end }: Tree, track: Track, span: Span, node: number): Call {
  const longest = { node, from: 0, to: 0 };
  let start = -1;
  forEachSample(track, span, (sampled, from, to) => {
    if (sampled < node || sampled >= end[node]) start = -1;
    else {
      if (start < 0) start = from;
      if (to - start > longest.to - longest.from) [longest.from, longest.to] = [start, to];
    }
  });
  return longest;
}

/** A graph in `columns` parts: the deepest stack of each, and the depths at which it has marked nodes. */
export function sketch({ parent, depth }: Tree, track: Track, span: Span, marked: Uint8Array, columns: number) {
  const nearest = new Uint32Array(parent.length);
  for (let node = 1; node < parent.length; node++) nearest[node] = marked[node] ? node : nearest[parent[node]];
  const parts = Array.from({ length: columns }, () => ({ deepest: 0, marks: new Set<number>() }));
  const lastColumn = new Int32Array(parent.length).fill(-1);
  const step = (span.to - span.from) / columns;
  forEachSample(track, span, (node, from, to) => {
    const stop = Math.min(columns, (to - span.from) / step);
    for (let column = Math.floor((from - span.from) / step); column < stop; column++) {
      const part = parts[column];
      part.deepest = Math.max(part.deepest, depth[node]);
      for (let at = nearest[node]; at > 0 && lastColumn[at] !== column; at = nearest[parent[at]]) {
        lastColumn[at] = column;
        part.marks.add(depth[at]);
      }
    }
  });
  return parts;
}
