import { computed, signal } from '@preact/signals';
import { leftHeavy } from '../kernel/left-heavy';
import { type Span, Track } from '../kernel/track';
import type { Figures } from './report';

export type Order = 'time' | 'weight';
export type Flame = ReturnType<typeof createFlame>;

/** The narrowest window, as a share of the axis: far enough from where doubles stop telling pixels apart. */
const NARROWEST = 1e-10;

export function createFlame({ tree, threads, nodes, isIdle }: Figures) {
  const wantedOrder = signal<Order>('time');
  const hasTimeOrder = computed(() => threads.value.length === 1 && threads.value[0].timeline);
  const order = computed(() => (hasTimeOrder.value ? wantedOrder.value : 'weight'));

  // Each track has its own window: it outlasts a switch of order, and is dropped with its track.
  const lane = (track: Track) => ({ track, window: signal<Span>({ from: track.from, to: track.to }) });
  const lanes = {
    time: computed(() => lane(new Track(threads.value[0]))),
    weight: computed(() => lane(new Track(leftHeavy(tree, nodes.value, isIdle)))),
  };
  const track = computed(() => lanes[order.value].value.track);
  const window = computed(() => lanes[order.value].value.window.value);
  const isZoomed = computed(() => window.value.from > track.value.from || window.value.to < track.value.to);

  const allowedWidth = (width: number) => Math.max(width, track.value.to * NARROWEST, 1);

  /** Shows a span, moved or cut to fit the track. */
  function show(span: Span): void {
    const whole = track.value;
    const width = allowedWidth(span.to - span.from);
    const from = Math.max(whole.from, Math.min(span.from, whole.to - width));
    lanes[order.value].value.window.value = { from, to: Math.min(from + width, whole.to) };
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
    const shift = Math.max(track.value.from - from, Math.min((to - from) * fraction, track.value.to - to));
    if (shift !== 0) show({ from: from + shift, to: to + shift });
  }

  return { wantedOrder, hasTimeOrder, order, track, window, isZoomed, show, zoom, pan, reset: () => show(track.value) };
}
