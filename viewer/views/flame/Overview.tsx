import { effect, type ReadonlySignal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Report } from '../../state/report';
import { prepareCanvas, useSize } from '../viewport';
import { followPress } from './input';
import { paintOverview } from './paint';

/** The whole track, with the window marked on it. A drag draws a new window, or moves the one it starts in. */
export function Overview({ report, pixels }: { report: Report; pixels: ReadonlySignal<(fn: number) => number> }) {
  const { flame } = report;
  const element = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(element);

  useLayoutEffect(
    () =>
      effect(() => {
        const context = prepareCanvas(canvas.current as HTMLCanvasElement, size.value);
        if (context.canvas.width > 0) paintOverview(context, report, flame.track.value, pixels.value);
      }),
    [],
  );

  const whole = flame.track.value;
  const { from, to } = flame.window.value;
  const percent = (ticks: number) => `${(100 * ticks) / (whole.to - whole.from)}%`;

  function onPointerDown(event: PointerEvent) {
    const { left, width } = (element.current as HTMLElement).getBoundingClientRect();
    const ticksPerPixel = (whole.to - whole.from) / width;
    const pressed = whole.from + (event.clientX - left) * ticksPerPixel;
    const shift = (ticks: number) => flame.show({ from: from + ticks, to: to + ticks });
    const select = (ticks: number) =>
      flame.show({
        from: Math.max(whole.from, pressed + Math.min(ticks, 0)),
        to: Math.min(whole.to, pressed + Math.max(ticks, 0)),
      });
    const drag = flame.isZoomed.value && pressed >= from && pressed <= to ? shift : select;
    followPress(
      event,
      (dx) => drag(dx * ticksPerPixel),
      () => shift(pressed - (from + to) / 2),
    );
  }

  return (
    <div class="overview" ref={element} onPointerDown={onPointerDown}>
      <canvas ref={canvas} />
      {flame.isZoomed.value && (
        <div class="window" style={{ left: percent(from - whole.from), width: percent(to - from) }} />
      )}
    </div>
  );
}
