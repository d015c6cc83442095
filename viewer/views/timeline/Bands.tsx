import { effect, useComputed } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { binActivity } from '../../kernel/activity';
import { groupByLabel, valueIn } from '../../kernel/labels';
import type { Span } from '../../kernel/track';
import type { LabelKey } from '../../payload/types';
import { bandedKey, toggleLabel, valueName } from '../../state/labels';
import type { Report } from '../../state/report';
import { LABEL_COLORS, labelSwatch } from '../palette';
import { prepareCanvas, useSize } from '../viewport';

/** In CSS pixels. */
const BIN_WIDTH = 2;

/**
 * Busy ticks in each bin, at `bin * groups + group`. Group 0 stays empty, and each later one is an entry of `values`:
 * the values that have a colour, the chosen one, and last -1 for all others.
 */
function binLabels(report: Report, of: LabelKey, axis: Span, bins: number) {
  const { tree, allThreads, thread, label, isIdle } = report;
  const isOwn = (index: number) => index < LABEL_COLORS || (label.value?.of === of && label.value.index === index);
  const values = [-1, ...[...of.values.keys()].filter(isOwn), -1];
  const groupOfSet = (set: number) => {
    const index = valueIn(of, set);
    return index >= 0 && isOwn(index) ? values.indexOf(index) : values.length - 1;
  };
  const isBusy = (node: number) => node !== 0 && !isIdle(tree.fn[node]);
  const threads = allThreads
    .filter(({ timeline }, index) => timeline && (thread.value ?? index) === index)
    .map((samples) => groupByLabel(samples, groupOfSet, isBusy));
  const groups = [...values.keys()];
  return { values, ticks: binActivity({ fn: Uint32Array.from(groups) }, threads, axis, bins, groups.length, groups) };
}

/** For whom the program was busy along the axis. Where several values share a moment, they share its height. */
export function Bands({ report, axis }: { report: Report; axis: Span }) {
  const element = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(element);
  const key = useComputed(() => bandedKey(report) as LabelKey);
  const bins = useComputed(() => Math.max(1, Math.ceil(size.value.width / BIN_WIDTH)));
  const binned = useComputed(() => binLabels(report, key.value, axis, bins.value));

  /** The values in one bin from the top down, each with the fractions of the height that it lies between. */
  function partsOf(bin: number) {
    const { values, ticks } = binned.value;
    const parts = ticks.subarray(bin * values.length, (bin + 1) * values.length);
    const busy = parts.reduce((sum, part) => sum + part);
    let filled = 0;
    return values.flatMap((index, group) => {
      const top = filled;
      filled += parts[group];
      return filled > top ? { index, top: top / busy, bottom: filled / busy } : [];
    });
  }

  function paint() {
    const context = prepareCanvas(canvas.current as HTMLCanvasElement, size.value);
    const { width, height } = context.canvas;
    const chosen = report.label.value?.of === key.value ? report.label.value.index : null;
    for (let bin = 0; bin < bins.value; bin++) {
      const [left, right] = [bin, bin + 1].map((edge) => Math.round((edge * width) / bins.value));
      for (const { index, top, bottom } of partsOf(bin)) {
        context.globalAlpha = (chosen ?? index) === index ? 1 : 0.2;
        context.fillStyle = labelSwatch(key.value, index);
        context.fillRect(left, top * height, right - left, (bottom - top) * height);
      }
    }
  }
  useLayoutEffect(() => effect(paint), []);

  function labelAt({ offsetX, offsetY }: MouseEvent) {
    const { width, height } = size.value;
    const part = partsOf(Math.floor((offsetX / width) * bins.value)).find(({ bottom }) => offsetY / height <= bottom);
    return part && part.index >= 0 ? { of: key.value, index: part.index } : null;
  }
  function onPointerMove(event: PointerEvent) {
    const label = labelAt(event);
    (event.currentTarget as HTMLElement).title = label ? `${label.of.key}: ${valueName(label)}` : '';
  }
  function onClick(event: MouseEvent) {
    const label = labelAt(event);
    if (label) toggleLabel(report, label);
  }

  // The label's table does the same by keyboard.
  return (
    <div class="bands" role="img" aria-label={`Busy time by ${key.value.key}`} ref={element}>
      <canvas ref={canvas} onPointerMove={onPointerMove} onClick={onClick} />
    </div>
  );
}
