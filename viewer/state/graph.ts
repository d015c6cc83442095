import { batch, computed } from '@preact/signals';
import { type Call, deepestStack } from '../kernel/flame';
import { type Span, sampleAt, type Track } from '../kernel/track';
import { ancestorAt, type Tree } from '../kernel/tree';
import type { GraphPlace } from './places';

export type Graph = ReturnType<typeof createGraph>;
export type GraphKind = 'time' | 'weight' | 'callers' | 'callees';

/** The narrowest window, as a share of the axis: far enough from where doubles stop telling pixels apart. */
const NARROWEST = 1e-10;

/** One flame graph and the reader's window on it, which stays inside `range`. */
export function createGraph(kind: GraphKind, tree: Tree, track: Track, place: GraphPlace, range?: Span | null) {
  const extent = { from: Math.max(track.from, range?.from ?? 0), to: Math.min(track.to, range?.to ?? Infinity) };
  const allowedWidth = (width: number) => Math.max(width, extent.to * NARROWEST, 1);

  /** A span, moved or cut to fit the extent. Null if that is all of it. */
  function fit(span: Span): Span | null {
    const width = allowedWidth(span.to - span.from);
    const from = Math.max(extent.from, Math.min(span.from, extent.to - width));
    return width >= extent.to - extent.from ? null : { from, to: Math.min(from + width, extent.to) };
  }
  const window = computed(() => (place.zoom.value && fit(place.zoom.value)) ?? extent);
  const isZoomed = computed(() => window.value !== extent);
  /** The call that the reader has clicked or been taken to. A link may name one that is not there. */
  const pinned = computed((): Call | null => {
    const aim = place.aim.value;
    if (!aim || aim === 'away' || aim.at < extent.from || aim.at >= extent.to) return null;
    const sample = sampleAt(track.times, aim.at);
    if (!(tree.depth[track.nodes[sample]] > aim.row)) return null;
    const node = ancestorAt(tree, track.nodes[sample], aim.row + 1);
    const { from, to } = track.runAround(sample, node, tree.end[node]);
    return { node, from: Math.max(from, extent.from), to: Math.min(to, extent.to) };
  });

  function pin(call: Call | null): void {
    place.aim.value = call && { row: tree.depth[call.node] - 1, at: (call.from + call.to) / 2 };
  }

  function show(span: Span): void {
    place.zoom.value = fit(span);
  }

  function reset(): void {
    batch(() => {
      place.zoom.value = null;
      place.row.value = 0;
    });
  }

  /** Scales the window's width, keeping still the point at the fraction `anchor` of it. */
  function zoom(factor: number, anchor = 0.5): void {
    const { from, to } = window.value;
    const width = allowedWidth((to - from) * factor);
    const start = from + (to - from - width) * anchor;
    show({ from: start, to: start + width });
  }

  /** Moves the window by a fraction of its width. */
  function pan(fraction: number): void {
    const { from, to } = window.value;
    const shift = Math.max(extent.from - from, Math.min((to - from) * fraction, extent.to - to));
    if (shift !== 0) show({ from: from + shift, to: to + shift });
  }

  const rows = deepestStack(tree, track, extent);
  return { kind, tree, track, extent, rows, place, window, isZoomed, pinned, pin, show, zoom, pan, reset };
}
