import type { Samples } from '../payload/types';

/** A stretch of an axis, in ticks. */
export interface Span {
  from: number;
  to: number;
}

const FAN_BITS = 4;
const FAN = 1 << FAN_BITS;

interface Level {
  low: Uint32Array;
  high: Uint32Array;
}

/** The index of the sample that holds `time`: -1 before the first, the sample count after the last. */
export function sampleAt(times: Float64Array, time: number): number {
  let low = 0;
  let high = times.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (times[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

function summarise({ low, high }: Level): Level {
  const count = low.length >>> FAN_BITS;
  const level = { low: new Uint32Array(count), high: new Uint32Array(count) };
  for (let block = 0, i = 0; block < count; block++) {
    let lowest = low[i];
    let highest = high[i];
    for (const stop = i + FAN; i < stop; i++) {
      if (low[i] < lowest) lowest = low[i];
      if (high[i] > highest) highest = high[i];
    }
    level.low[block] = lowest;
    level.high[block] = highest;
  }
  return level;
}

/**
 * Samples along an axis, with the lowest and highest node of every block of 16, 256, ... of them.
 * A subtree is a range of nodes, so those two tell whether one call lasts through a whole block.
 */
export class Track implements Span {
  readonly nodes: Uint32Array;
  readonly times: Float64Array;
  readonly from: number;
  readonly to: number;
  private readonly levels: Level[];

  constructor({ nodes, times }: Samples) {
    this.nodes = nodes;
    this.times = times;
    this.from = times[0];
    this.to = times[nodes.length];
    let level: Level = { low: nodes, high: nodes };
    this.levels = [level];
    while (level.low.length >= FAN) {
      level = summarise(level);
      this.levels.push(level);
    }
  }

  /** The lowest and highest node among the samples `first..stop`. */
  bounds(first: number, stop: number): { lowest: number; highest: number } {
    let lowest = Infinity;
    let highest = 0;
    for (let level = 0, left = first, right = stop; left < right; level++, left >>>= FAN_BITS, right >>>= FAN_BITS) {
      const { low, high } = this.levels[level];
      while (left < right && (left | right) % FAN !== 0) {
        const i = left % FAN !== 0 ? left++ : --right;
        if (low[i] < lowest) lowest = low[i];
        if (high[i] > highest) highest = high[i];
      }
    }
    return { lowest, highest };
  }

  /** The unbroken run of samples around `sample` whose nodes all lie in the subtree `node..end`. */
  runAround(sample: number, node: number, end: number): Span {
    const inside = (first: number, stop: number): boolean => {
      if (first < 0 || stop > this.nodes.length) return false;
      const { lowest, highest } = this.bounds(first, stop);
      return lowest >= node && highest < end;
    };
    let first = sample;
    let stop = sample + 1;
    for (let stride = 2 ** 30; stride >= 1; stride /= 2) {
      if (inside(first - stride, first)) first -= stride;
      if (inside(stop, stop + stride)) stop += stride;
    }
    return { from: this.times[first], to: this.times[stop] };
  }
}

/** Undoes the error of a trip through units, which would take in a sliver of a neighbouring sample. */
export function toTicks(scale: number, units: number): number {
  const ticks = units * scale;
  return Math.abs(ticks - Math.round(ticks)) <= ticks * 1e-14 ? Math.round(ticks) : ticks;
}
