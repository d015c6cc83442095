import { computed, signal } from '@preact/signals';
import { deepestStack } from '../kernel/flame';
import type { Span, Track } from '../kernel/track';
import type { Tree } from '../kernel/tree';

export type Graph = ReturnType<typeof createGraph>;
export type GraphKind = 'time' | 'weight' | 'callers' | 'callees';

/** The narrowest window, as a share of the axis: far enough from where doubles stop telling pixels apart. */
const NARROWEST = 1e-10;

/** One flame graph and the reader's window on it, which stays inside `range`. */
export function createGraph(kind: GraphKind, tree: Tree, track: Track, range?: Span | null) {
  const extent = { from: Math.max(track.from, range?.from ?? 0), to: Math.min(track.to, range?.to ?? Infinity) };
  const window = signal<Span>(extent);
  const isZoomed = computed(() => window.value.from > extent.from || window.value.to < extent.to);
  const allowedWidth = (width: number) => Math.max(width, extent.to * NARROWEST, 1);

  /** Shows a span, moved or cut to fit the extent. */
  function show(span: Span): void {
    const width = allowedWidth(span.to - span.from);
    const from = Math.max(extent.from, Math.min(span.from, extent.to - width));
    window.value = width >= extent.to - extent.from ? extent : { from, to: Math.min(from + width, extent.to) };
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
  return { kind, tree, track, extent, rows, window, isZoomed, show, zoom, pan, reset: () => show(extent) };
}
