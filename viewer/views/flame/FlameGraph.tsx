import { effect, type ReadonlySignal, useComputed, useSignal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type Call, callAt } from '../../kernel/flame';
import type { Report } from '../../state/report';
import { axisTicks } from '../format';
import { density, prepareCanvas, useScroller } from '../viewport';
import { followPress, glide, onFlameWheel } from './input';
import { paintFlame, rowPitch } from './paint';
import { type Point, Tooltip } from './Tooltip';

/** CSS pixels between the labels of the axis, at least. */
const TICK_SPACING = 90;

export function FlameGraph({ report, pixels }: { report: Report; pixels: ReadonlySignal<(fn: number) => number> }) {
  const { flame, tree, selected } = report;
  const canvas = useRef<HTMLCanvasElement>(null);
  const scroller = useScroller(() => (report.depth.value * rowPitch()) / density.value);
  const pointer = useSignal<Point | null>(null);

  const raster = useComputed(() => ({
    ...flame.window.value,
    columns: Math.floor(scroller.size.value.width * density.value),
  }));
  const top = useComputed(() => Math.round(scroller.offset() * density.value));
  const ticks = useComputed(() =>
    axisTicks(report.header, flame.window.value, scroller.size.value.width / TICK_SPACING),
  );

  useLayoutEffect(
    () =>
      effect(() => {
        const context = prepareCanvas(canvas.current as HTMLCanvasElement, scroller.size.value);
        if (context.canvas.width === 0 || context.canvas.height === 0) return;
        const gridLines = ticks.value.map(({ at }) => at);
        paintFlame(context, report, { raster: raster.value, top: top.value, gridLines, pixelOf: pixels.value });
      }),
    [],
  );

  function callUnder({ clientX, clientY }: Point): Call | null {
    const box = (canvas.current as HTMLElement).getBoundingClientRect();
    const column = Math.floor((clientX - box.left) * density.value);
    const row = Math.floor(((clientY - box.top) * density.value + top.value) / rowPitch());
    return callAt(tree, flame.track.value, raster.value, column, row);
  }

  function onPointerDown(event: PointerEvent) {
    const { from, to } = flame.window.value;
    const offset = scroller.offset();
    const drag = (dx: number, dy: number) => {
      const shift = (dx / scroller.size.value.width) * (to - from);
      flame.show({ from: from - shift, to: to - shift });
      scroller.scrollTo(offset - dy);
    };
    followPress(event, drag, () => {
      const call = callUnder(event);
      selected.value = call && tree.fn[call.node];
    });
  }

  function onDblClick(event: MouseEvent) {
    // Its two clicks have selected the function, which would fade the callees that the reader wants to see.
    selected.value = null;
    glide(flame, callUnder(event) ?? flame.track.value);
  }

  function outline({ node, from, to }: Call) {
    const window = flame.window.value;
    const across = (time: number) => Math.max(0, Math.min((time - window.from) / (window.to - window.from), 1));
    return {
      left: `${100 * across(from)}%`,
      width: `${100 * (across(to) - across(from))}%`,
      top: `${((tree.depth[node] - 1) * rowPitch() - top.value) / density.value}px`,
      height: `${rowPitch() / density.value - 1}px`,
    };
  }

  const { width, height } = scroller.size.value;
  const hovered = pointer.value && callUnder(pointer.value);
  return (
    <>
      <div class="axis" style={{ width: `${width}px` }}>
        {ticks.value.map(({ at, label }) => (
          <span key={label} style={{ left: `${100 * at}%` }}>
            {(1 - at) * width > TICK_SPACING / 2 && label}
          </span>
        ))}
      </div>
      <div class="scroller" ref={scroller.element} onScroll={scroller.onScroll}>
        <div style={{ height: `${scroller.spacerHeight()}px`, minHeight: '100%' }}>
          <div class="stage" style={{ height: `${height}px` }}>
            <canvas
              ref={canvas}
              aria-label="Call stacks"
              onPointerDown={onPointerDown}
              onDblClick={onDblClick}
              onWheel={(event) => onFlameWheel(flame, event, event.currentTarget)}
              onPointerMove={(event) => {
                pointer.value = event.buttons === 0 ? event : null;
              }}
              onPointerLeave={() => {
                pointer.value = null;
              }}
            />
            {hovered && <div class="outline" style={outline(hovered)} />}
          </div>
        </div>
      </div>
      {hovered && pointer.value && <Tooltip report={report} call={hovered} at={pointer.value} />}
    </>
  );
}
