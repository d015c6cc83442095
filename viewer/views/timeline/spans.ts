import { type Span, toTicks } from '../../kernel/track';
import type { Header } from '../../payload/types';

export const spanOfTask = ({ scale }: Header, { start, duration }: { start: number; duration: number }): Span => ({
  from: toTicks(scale, start),
  to: toTicks(scale, start + duration),
});

export const fractionOf = (axis: Span, ticks: number): number =>
  Math.max(0, Math.min((ticks - axis.from) / (axis.to - axis.from), 1));

/** The style that lays an element over `span`. */
export const placeOn = (axis: Span, { from, to }: Span) => ({
  left: `${100 * fractionOf(axis, from)}%`,
  width: `${100 * (fractionOf(axis, to) - fractionOf(axis, from))}%`,
});

/** Without the turns of the event loop, many short callbacks in a row look like one long one. */
export const kindOfTask = ({ threads }: Header, { thread }: Header['longTasks'][number]) =>
  threads[thread].turns ? 'block' : 'busy stretch';

/** What a block was, in brackets. Plain computing goes without saying. */
export const wasOf = ({ was }: { was: string }) => (was && was !== 'computing' ? `(${was}) ` : '');
