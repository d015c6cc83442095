// The readings of memory in the chosen thread and range.
import type { Report } from './report';
import type { Row } from './tables';

export const MEMORY_KINDS = ['Resident', 'Heap', 'Buffers'];

export interface MemoryRow extends Row {
  thread: number;
  /** An index into `MEMORY_KINDS`. */
  kind: number;
  /** All its readings, as ticks and bytes. */
  points: number[][];
  start: number;
  end: number;
  peak: number;
}

/** Threads of one process share their resident memory, so the first of them has that row. */
export function memoryRows({ header, thread: chosen, range }: Report): MemoryRow[] {
  const all = (header.memory ?? []).filter(({ thread }) => (chosen.value ?? thread) === thread);
  const { from, to } = range.value ?? { from: -Infinity, to: Infinity };
  const pidOf = (thread: number) => header.threads[thread].pid;
  return all.flatMap(({ thread, points, peak }) => {
    // A reading holds until the next, so the one before the range is where it starts.
    const within = points.filter(([time], at) => time <= to && (points[at + 1]?.[0] ?? time) >= from);
    const isFirst = all.find((it) => pidOf(it.thread) === pidOf(thread))?.thread === thread;
    return MEMORY_KINDS.flatMap((_, kind) => {
      const bytes = within.map((point) => point[kind + 1]);
      if (bytes.length === 0 || (kind === 0 && !isFirst)) return [];
      return {
        key: thread * MEMORY_KINDS.length + kind,
        fn: -1,
        thread,
        kind,
        points: points.map((point) => [point[0], point[kind + 1]]),
        start: bytes[0],
        end: bytes[bytes.length - 1],
        peak: bytes.reduce((most, value) => Math.max(most, value), range.value ? 0 : peak[kind]),
      };
    });
  });
}
