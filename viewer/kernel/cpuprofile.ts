// Writes the nodes and samples of a `.cpuprofile`. The rest comes from src/formats/v8/saved_by_page.rs.
import type { Header, Saved, Thread } from '../payload/types';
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

/** One thread of a profile in milliseconds, whose ticks are microseconds, as the pieces of a `.cpuprofile`. */
export function* writeCpuprofile(
  header: Header,
  tree: Tree,
  thread: Thread,
  { gapId, ending }: Saved,
): Generator<string> {
  const first = Math.max(0, thread.nodes.findIndex(Boolean));
  const stop = thread.nodes.findLastIndex(Boolean) + 1;
  const { times, repeats } = thread;
  const nodes = thread.nodes.subarray(first, stop);
  const hits = new Float64Array(tree.fn.length);
  for (let i = first; i < stop; i++) hits[thread.nodes[i]] += repeats?.[i] ?? 1;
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
  if (thread.timeline) {
    const ids = nodes.map((node) => (node === 0 && gapId ? gapId : node + 1));
    const deltas = new Float64Array(nodes.length).map((_, i) => i && times[first + i] - times[first + i - 1]);
    yield* listOf('samples', ids);
    yield* listOf('timeDeltas', deltas);
  }
  yield ending;
}
