// Splits busy time into computing, blocked and starved, as src/analysis/split.rs does.
import type { StarvedRule, Thread } from '../payload/types';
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

/** Ticks of busy time. */
export type Split = Record<Part, number>;

/** A sample that the range cuts keeps its shares. */
export function splitBusy(threads: Thread[], isBusy: (node: number) => boolean, range: Span | null): Split {
  const { from, to } = range ?? { from: 0, to: Infinity };
  const split = { computing: 0, blocked: 0, starved: 0 };
  for (const thread of threads.filter(({ clocks, timeline }) => clocks && (timeline || !range))) {
    const { nodes, times } = thread;
    for (let i = Math.max(0, sampleAt(times, from)); i < nodes.length && times[i] < to; i++) {
      const ticks = isBusy(nodes[i]) ? Math.min(times[i + 1], to) - Math.max(times[i], from) : 0;
      split.computing += ticks * shareOf('computing', thread, i);
      split.blocked += ticks * shareOf('blocked', thread, i);
      split.starved += ticks * shareOf('starved', thread, i);
    }
  }
  return split;
}

/** Whether the figures of code leave out the wait for a core, as the text's tables would for these samples. */
export function leavesOutStarved(threads: Thread[], { computing, blocked, starved }: Split, rule?: StarvedRule) {
  const busy = computing + blocked + starved;
  const isTold = threads.every(({ clocks }) => clocks?.tellsStarved ?? true);
  return !!rule && isTold && blocked + starved > rule.offCore * busy && starved >= rule.starved * busy;
}

/** The ticks of a sample within a span, with or without its wait for a core. */
export function ticksIn({ from, to }: Span, { times, clocks }: Thread, i: number, withoutStarved: boolean): number {
  const ticks = Math.min(times[i + 1], to) - Math.max(times[i], from);
  const starved = withoutStarved && clocks?.starved[i];
  return starved ? Math.max(0, ticks - starved * (ticks / (times[i + 1] - times[i]))) : ticks;
}
