import { effect } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { binActivity } from '../../kernel/activity';
import type { Span } from '../../kernel/track';
import type { Thread } from '../../payload/types';
import type { Report } from '../../state/report';
import { categorySwatch } from '../palette';
import { density, prepareCanvas, useSize } from '../viewport';

/** In CSS pixels. */
const BIN_WIDTH = 4;

/** Busy time along the axis, stacked by category. The full height is the busiest moment, and at least one thread. */
export function Activity({ report, threads, axis }: { report: Report; threads: Thread[]; axis: Span }) {
  const element = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(element);

  function paint() {
    const context = prepareCanvas(canvas.current as HTMLCanvasElement, size.value);
    const { width, height } = context.canvas;
    const { categories, functions } = report.header;
    const bins = Math.ceil(width / density.value / BIN_WIDTH);
    const timed = threads.filter(({ timeline }) => timeline);
    const ticks = binActivity(report.tree, timed, axis, bins, categories.length, functions.category);
    const idle = categories.indexOf('idle');
    let most = (axis.to - axis.from) / bins;
    for (let bin = 0; bin < bins; bin++) {
      const parts = ticks.subarray(bin * categories.length, (bin + 1) * categories.length);
      parts[idle] = 0;
      most = Math.max(
        most,
        parts.reduce((sum, part) => sum + part),
      );
    }
    const stacked = new Float64Array(bins);
    categories.forEach((name, category) => {
      context.fillStyle = categorySwatch(name);
      for (let bin = 0; bin < bins; bin++) {
        const bottom = Math.round((height * stacked[bin]) / most);
        stacked[bin] += ticks[bin * categories.length + category];
        const top = Math.round((height * stacked[bin]) / most);
        const left = Math.round((bin * width) / bins);
        if (top > bottom)
          context.fillRect(left, height - top, Math.round(((bin + 1) * width) / bins) - left, top - bottom);
      }
    });
  }
  useLayoutEffect(() => effect(paint), [threads.length, threads[0]]);

  return (
    <div class="activity" ref={element}>
      <canvas ref={canvas} />
    </div>
  );
}
