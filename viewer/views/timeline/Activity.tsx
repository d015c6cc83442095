import { effect } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { binActivity } from '../../kernel/activity';
import { PARTS } from '../../kernel/clocks';
import type { Span } from '../../kernel/track';
import type { Thread } from '../../payload/types';
import type { Report } from '../../state/report';
import { categorySwatch, ink } from '../palette';
import { density, prepareCanvas, useSize } from '../viewport';

/** In CSS pixels. */
const BIN_WIDTH = 4;
/** As the key's swatch in answers.css. */
const BLOCKED_ALPHA = 0.35;

/**
 * Busy time along the axis, stacked by category: computing, then blocked in paler colours, then starved in grey.
 * The full height is the busiest moment, and at least one thread.
 */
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
    const idle = categories.indexOf('idle');
    const parts = timed.some(({ clocks }) => clocks) ? PARTS : [undefined];
    const layers = parts.flatMap((part) => {
      const ticks = binActivity(report.tree, timed, axis, bins, categories.length, functions.category, part);
      const layerOf = (name: string, category: number) => ({
        color: part === 'starved' ? ink.value.faded : categorySwatch(name),
        alpha: part === 'blocked' ? BLOCKED_ALPHA : 1,
        ticksIn: (bin: number) => ticks[bin * categories.length + category],
      });
      return categories.map(layerOf).filter((_, category) => category !== idle);
    });
    let most = (axis.to - axis.from) / bins;
    for (let bin = 0; bin < bins; bin++) {
      most = Math.max(
        most,
        layers.reduce((sum, { ticksIn }) => sum + ticksIn(bin), 0),
      );
    }
    const stacked = new Float64Array(bins);
    for (const { color, alpha, ticksIn } of layers) {
      context.fillStyle = color;
      context.globalAlpha = alpha;
      for (let bin = 0; bin < bins; bin++) {
        const bottom = Math.round((height * stacked[bin]) / most);
        stacked[bin] += ticksIn(bin);
        const top = Math.round((height * stacked[bin]) / most);
        const left = Math.round((bin * width) / bins);
        if (top > bottom)
          context.fillRect(left, height - top, Math.round(((bin + 1) * width) / bins) - left, top - bottom);
      }
    }
  }
  useLayoutEffect(() => effect(paint), [threads.length, threads[0]]);

  return (
    <div class="activity" ref={element}>
      <canvas ref={canvas} />
    </div>
  );
}
