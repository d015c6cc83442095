// The counterpart of src/export/cpuprofile.rs, for what the page holds.
import type { Header, Thread } from '../payload/types';
import type { Tree } from './tree';

/** Numbers in one piece of text, so that no string nears the browser's limit. */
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

/** Whether counts of samples say all there is to say, as they do in a profile that came with nothing else. */
function isEvenlySampled({ nodes, times, repeats }: Thread): boolean {
  const each = (i: number) => (times[i + 1] - times[i]) / (repeats?.[i] ?? 1);
  return nodes.every((node, i) => node !== 0 && Math.abs(each(i) - each(0)) <= each(0) * 1e-9);
}

/** One thread of a profile in milliseconds, whose ticks are microseconds, as the pieces of a `.cpuprofile`. */
export function* writeCpuprofile(header: Header, tree: Tree, thread: Thread, index: number): Generator<string> {
  const first = Math.max(0, thread.nodes.findIndex(Boolean));
  const stop = thread.nodes.findLastIndex(Boolean) + 1;
  const { times, repeats } = thread;
  const nodes = thread.nodes.subarray(first, stop);
  const hits = new Float64Array(tree.fn.length);
  for (let i = first; i < stop; i++) hits[thread.nodes[i]] += repeats?.[i] ?? 1;
  const isReached = Uint8Array.from(hits, (count, node) => Number(node === 0 || count > 0));
  for (let node = hits.length - 1; node > 0; node--) isReached[tree.parent[node]] |= isReached[node];
  const hasSamples = thread.timeline || !isEvenlySampled(thread);
  const gapId = hasSamples && hits[0] > 0 ? hits.length + 1 : undefined;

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
  if (hasSamples) {
    const ids = nodes.map((node) => (node === 0 && gapId ? gapId : node + 1));
    const deltas = new Float64Array(nodes.length).map((_, i) => i && times[first + i] - times[first + i - 1]);
    yield* listOf('samples', ids);
    yield* listOf('timeDeltas', deltas);
  }
  const { name: names, category } = header.functions;
  const idleFunctions = names.filter((_, id) => header.categories[category[id]] === 'idle');
  const members = {
    startTime: times[first],
    endTime: times[stop],
    title: header.name,
    x_accounted: true,
    x_mapped: header.threads[index].mapped || undefined,
    x_lastDuration: hasSamples && stop > 0 ? times[stop] - times[stop - 1] : undefined,
    x_gapNode: gapId,
    x_idleFunctions: idleFunctions,
    x_threadName: thread.name,
    x_pid: header.threads[index].pid ?? undefined,
    x_tid: header.threads[index].tid ?? undefined,
    x_marks: header.marks.map(({ name, time }) => ({ name, timestamp: time * header.scale })),
    x_warnings: header.warnings.filter(({ code }) => code !== 'no-timeline'),
  };
  yield `,${JSON.stringify(members).slice(1)}`;
}
