import type { Samples } from '../payload/types';
import { type Part, shareOf } from './clocks';
import type { Span } from './track';
import type { Tree } from './tree';

/** Ticks of each group of functions in each of `bins` equal parts of `span`, at `bin * groups + group`. */
export function binActivity(
  { fn }: Pick<Tree, 'fn'>,
  threads: Samples[],
  { from, to }: Span,
  bins: number,
  groups: number,
  groupOf: number[],
  part?: Part,
): Float64Array {
  const ticks = new Float64Array(bins * groups);
  const width = (to - from) / bins;
  for (const thread of threads) {
    const { nodes, times } = thread;
    for (let i = 0, bin = 0, at = Math.max(from, times[0]); i < nodes.length && bin < bins; ) {
      const edge = from + (bin + 1) * width;
      const stop = Math.min(times[i + 1], edge);
      if (stop > at) {
        if (nodes[i] !== 0)
          ticks[bin * groups + groupOf[fn[nodes[i]]]] += (stop - at) * (part ? shareOf(part, thread, i) : 1);
        at = stop;
      }
      if (times[i + 1] <= edge) i++;
      else bin++;
    }
  }
  return ticks;
}
