// Writes the nodes and samples of a `.cpuprofile`. The rest comes from src/formats/v8/saved_by_page.rs.
import type { Header, Thread } from '../payload/types';
import { type Part, shareOf } from './clocks';
import { type Span, sampleAt } from './track';
import type { Tree } from './tree';

/** How many numbers go into one piece of text, so that no string nears the browser's limit. */
const PIECE = 1 << 16;

function* listOf(key: string, values: Uint32Array | Float64Array): Generator<string> {
  yield `,"${key}":[`;
  for (let i = 0; i < values.length; i += PIECE) yield (i ? ',' : '') + values.subarray(i, i + PIECE).join();
  yield ']';
}

function callFrameOf({ functions: { name, file, line, column }, files }: Header, id: number) {
  const position = { lineNumber: line[id] - 1, columnNumber: column[id] - 1 };
  return { functionName: name[id], scriptId: '0', url: files[file[id]] ?? '', ...position };
}

/** The samples in a range, with those at its edges clipped, and without a gap at either end. */
function keptSamples(thread: Thread, range: Span | null): Thread & { first: number } {
  const { from, to } = range ?? { from: -Infinity, to: Infinity };
  let first = Math.max(0, sampleAt(thread.times, from));
  let stop = thread.nodes.length;
  while (first < stop && thread.nodes[first] === 0) first++;
  while (stop > first && (thread.nodes[stop - 1] === 0 || thread.times[stop - 1] >= to)) stop--;
  let passed = 0;
  const keptOf = (count: number) => {
    passed += count;
    return Math.max(0, Math.min(passed, stop) - Math.max(passed - count, first));
  };
  return {
    ...thread,
    first,
    labelRuns: thread.labelRuns.map((value, i) => (i % 2 ? value : keptOf(value))),
    nodes: thread.nodes.subarray(first, stop),
    times: thread.times.subarray(first, stop + 1).map((time) => Math.max(from, Math.min(time, to))),
    repeats: thread.repeats?.subarray(first, stop) ?? null,
  };
}

/** A label set, a key and how often it was entered; and by the index of such a count, its latency. */
interface Counted {
  counts?: [number, string, number][];
  latencies?: Record<number, unknown>;
}

function keptCounts({ counts, latencies = {} }: Counted, isKept: (set: number) => boolean): Counted {
  const kept = [...(counts ?? []).entries()].filter(([, [set]]) => isKept(set));
  return {
    counts: counts && kept.map(([, count]) => count),
    latencies: Object.fromEntries(kept.map(([was], at) => [at, latencies[was]])),
  };
}

/** As src/store/labels.rs reads them. */
function labelsOf({ labels = [] }: Header, runs: Uint32Array, counted: Counted) {
  if (labels.length === 0) return undefined;
  const pairs = new Map<number, [string, string | null][]>();
  for (const { key, values, valueOfSet } of labels) {
    for (const [set, index] of Object.entries(valueOfSet)) {
      if (!pairs.has(Number(set))) pairs.set(Number(set), []);
      pairs.get(Number(set))?.push([key, values[index]]);
    }
  }
  const used = [...runs.filter((_, i) => i % 2), ...(counted.counts ?? []).map(([set]) => set)];
  const last = used.reduce((most, set) => Math.max(most, set), 0);
  const sets = Array.from({ length: last + 1 }, (_, set) => Object.fromEntries(pairs.get(set) ?? []));
  return { ...counted, sets, runs: [...runs.filter((_, i) => runs[i - (i % 2)] > 0)] };
}

/** The nodes that have hits, and their callers. A node's id is its index plus one. */
function* nodesOf(header: Header, tree: Tree, hits: Float64Array, gapId?: number): Generator<string> {
  const isReached = Uint8Array.from(hits, (count, node) => Number(node === 0 || count > 0));
  for (let node = hits.length - 1; node > 0; node--) isReached[tree.parent[node]] |= isReached[node];
  yield '{"nodes":[';
  for (let node = 0; node < hits.length; node++) {
    if (!isReached[node]) continue;
    const children = node === 0 && gapId ? [gapId] : [];
    for (let child = node + 1; child < tree.end[node]; child = tree.end[child]) {
      if (isReached[child]) children.push(child + 1);
    }
    const callFrame = callFrameOf(header, tree.fn[node]);
    const deoptReason = header.functions.deoptReason[tree.fn[node]] ?? undefined;
    yield (node ? ',' : '') +
      JSON.stringify({ id: node + 1, callFrame, hitCount: node && hits[node], children, deoptReason });
  }
  if (gapId) {
    const callFrame = { ...callFrameOf(header, 0), functionName: '(dropped)' };
    yield `,${JSON.stringify({ id: gapId, callFrame, hitCount: hits[0] })}`;
  }
  yield ']';
}

/** A thread whose ticks are microseconds, or a range of it, as the pieces of a `.cpuprofile`. */
export function* writeCpuprofile(
  header: Header,
  tree: Tree,
  thread: Thread,
  range: Span | null,
  saved: string,
  /** Given where the thread is narrowed to a label. */
  isKept?: (set: number) => boolean,
): Generator<string> {
  const { nodes, times, repeats, timeline, labelRuns, first } = keptSamples(thread, range);
  const hits = new Float64Array(tree.fn.length);
  const ticks = new Float64Array(tree.fn.length);
  for (let i = 0; i < nodes.length; i++) {
    hits[nodes[i]] += repeats?.[i] ?? 1;
    ticks[nodes[i]] += times[i + 1] - times[i];
  }
  const gapNode = timeline && hits[0] > 0 ? hits.length + 1 : undefined;
  yield* nodesOf(header, tree, hits, gapNode);

  const members = JSON.parse(saved);
  const ours = members.x_cpuprof;
  if (range || isKept) ours.usage = undefined;
  if (timeline) {
    const ids = nodes.map((node) => (node === 0 && gapNode ? gapNode : node + 1));
    const deltas = times.subarray(0, -1).map((time, i) => time - (i ? times[i - 1] : members.startTime));
    yield* listOf('samples', ids);
    yield* listOf('timeDeltas', deltas);
    members.endTime = times[nodes.length];
    const lastDuration = members.endTime - times[nodes.length - 1];
    const counted = range ? {} : keptCounts(ours.labels ?? {}, isKept ?? (() => true));
    const isBusy = (node: number) =>
      node !== 0 && header.categories[header.functions.category[tree.fn[node]]] !== 'idle';
    const column = (part: Part) =>
      Array.from(nodes, (node, i) =>
        isBusy(node) ? Math.round((times[i + 1] - times[i]) * shareOf(part, thread, first + i)) : 0,
      );
    const clocks = thread.clocks && {
      cpu: column('computing'),
      starved: thread.clocks.tellsStarved ? column('starved') : undefined,
    };
    Object.assign(ours, { gapNode, lastDuration, clocks, labels: labelsOf(header, labelRuns, counted) });
  } else {
    const hitDurations = [...ticks.filter((_, node) => node > 0 && hits[node] > 0)];
    members.endTime = hitDurations.reduce((sum, duration) => sum + duration, members.startTime);
    Object.assign(ours, { hitDurations });
  }
  yield `,${JSON.stringify(members).slice(1)}`;
}
