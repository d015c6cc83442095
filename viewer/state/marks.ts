import { type Span, toTicks } from '../kernel/track';
import { threadNames } from './names';
import type { Report } from './report';

export interface Mark {
  name: string;
  /** In ticks. */
  at: number;
}

/** The marks of the chosen thread, or of all, in order of time. Among several threads, each names its own. */
export function marksOf({ header, thread, threads }: Report, axis: Span): Mark[] {
  const owners = threads.value.length > 1 ? threadNames(header) : null;
  return header.marks
    .filter((mark) => (thread.value ?? mark.thread) === mark.thread)
    .map(({ name, time, thread }) => ({
      name: owners ? `${name} (${owners[thread]})` : name,
      at: toTicks(header.scale, time),
    }))
    .filter(({ at }) => at >= axis.from && at <= axis.to)
    .sort((a, b) => a.at - b.at);
}

/** The time of the nearest mark within `reach`, if there is one. */
export function nearestMark(marks: Mark[], time: number, reach: number): number | undefined {
  let nearest: number | undefined;
  for (const { at } of marks) {
    if (Math.abs(at - time) <= (nearest === undefined ? reach : Math.abs(nearest - time))) nearest = at;
  }
  return nearest;
}
