// Splits busy time into computing, blocked and starved, as src/analysis/split.rs does.
import type { Thread } from '../payload/types';
import { type Span, sampleAt } from './track';

export const PARTS = ['computing', 'blocked', 'starved'] as const;
export type Part = (typeof PARTS)[number];

/** How much of a busy sample went to one part. Without clocks, all of it counts as computing. */
export function shareOf(part: Part, { clocks, times }: Pick<Thread, 'clocks' | 'times'>, i: number): number {
  const length = times[i + 1] - times[i];
  if (!clocks || !length) return Number(part === 'computing');
  const ticks = part === 'computing' ? length - clocks.blocked[i] - clocks.starved[i] : clocks[part][i];
  return Math.max(0, ticks / length);
}

/** A sample that the range cuts keeps its shares. */
export function timePart(part: Part, threads: Thread[], isBusy: (node: number) => boolean, range: Span | null): number {
  const { from, to } = range ?? { from: 0, to: Infinity };
  let ticks = 0;
  for (const thread of threads) {
    const { nodes, times } = thread;
    for (let i = Math.max(0, sampleAt(times, from)); i < nodes.length && times[i] < to; i++) {
      if (isBusy(nodes[i])) ticks += (Math.min(times[i + 1], to) - Math.max(times[i], from)) * shareOf(part, thread, i);
    }
  }
  return ticks;
}
