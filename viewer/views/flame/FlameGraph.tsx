import { effect, type ReadonlySignal, useComputed, useSignal } from '@preact/signals';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { type Call, callAt } from '../../kernel/flame';
import type { Graph } from '../../state/graph';
import type { Report } from '../../state/report';
import { Axis, TICK_SPACING } from '../Axis';
import { axisTicks } from '../format';
import type { Point } from '../Tooltip';
import { density, prepareCanvas, useScroller } from '../viewport';
import { CallTooltip } from './CallTooltip';
import { followPinch, followPress, glide, onFlameWheel } from './input';
import { paintFlame, rowPitch } from './paint';

/** A click waits this long for a second, because selecting opens the panel and moves the boxes. */
const DOUBLE_CLICK_MS = 250;

const LABELS = { time: 'Call stacks', weight: 'Call stacks', callers: 'Callers', callees: 'Callees' };

interface Props {
  report: Report;
  /** Its place among the view's graphs. */
  index: number;
  pixels: ReadonlySignal<(fn: number) => number>;
}

export function FlameGraph({ report, index, pixels }: Props) {
  const { flame, selected } = report;
  // The view can lose a graph a moment before this component is removed.
  const current = (): Graph => flame.graphs.value[index] ?? flame.graphs.value[0];
  const graph = current();
  const { tree } = graph;
  const growsUp = graph.kind === 'callers';
  const contentHeight = () => (current().rows * rowPitch()) / density.value;
  const canvas = useRef<HTMLCanvasElement>(null);
  const scroller = useScroller(contentHeight);
  const pendingClick = useRef(0);
  const onTouch = useMemo(() => followPinch(current), []);
  const pointer = useSignal<Point | null>(null);

  const raster = useComputed(() => ({
    ...current().window.value,
    columns: Math.floor(scroller.size.value.width * density.value),
  }));
  const top = useComputed(() => {
    const overflow = Math.max(0, contentHeight() - scroller.size.value.height);
    return Math.round(
      (current().kind === 'callers' ? overflow - scroller.offset() : scroller.offset()) * density.value,
    );
  });
  const ticks = useComputed(() =>
    axisTicks(report.header, current().window.value, scroller.size.value.width / TICK_SPACING),
  );

  useLayoutEffect(
    () =>
      effect(() => {
        const context = prepareCanvas(canvas.current as HTMLCanvasElement, scroller.size.value);
        if (context.canvas.width === 0 || context.canvas.height === 0) return;
        const gridLines = ticks.value.map(({ at }) => at);
        const scene = { graph: current(), raster: raster.value, top: top.value, gridLines, pixelOf: pixels.value };
        paintFlame(context, report, scene);
      }),
    [],
  );

  const { width, height } = scroller.size.value;
  // Callers and callees start at the function that they share.
  useLayoutEffect(() => {
    if (flame.view.value === 'calls') scroller.scrollTo(growsUp ? contentHeight() : 0);
  }, [graph, height]);

  function callUnder({ clientX, clientY }: Point): Call | null {
    const box = canvas.current?.getBoundingClientRect();
    if (!box) return null;
    const column = Math.floor((clientX - box.left) * density.value);
    const y = growsUp ? box.bottom - clientY : clientY - box.top;
    const call = callAt(
      tree,
      graph.track,
      raster.value,
      column,
      Math.floor((y * density.value + top.value) / rowPitch()),
    );
    return call && { ...call, from: Math.max(call.from, graph.extent.from), to: Math.min(call.to, graph.extent.to) };
  }

  function onPointerDown(event: PointerEvent) {
    const { from, to } = graph.window.value;
    const offset = scroller.offset();
    clearTimeout(pendingClick.current);
    const drag = (dx: number, dy: number) => {
      const shift = (dx / width) * (to - from);
      graph.show({ from: from - shift, to: to - shift });
      scroller.scrollTo(offset - dy);
    };
    followPress(event, drag, () => {
      const call = callUnder(event);
      const id = call && tree.fn[call.node];
      pendingClick.current = setTimeout(() => {
        if (id === flame.loader) flame.folds.value = false;
        else if (id !== null || flame.view.value !== 'calls') selected.value = id;
      }, DOUBLE_CLICK_MS);
    });
  }

  function onDblClick(event: MouseEvent) {
    clearTimeout(pendingClick.current);
    glide(graph, callUnder(event) ?? graph.extent);
  }

  function outline({ node, from, to }: Call) {
    const window = graph.window.value;
    const across = (time: number) => Math.max(0, Math.min((time - window.from) / (window.to - window.from), 1));
    return {
      left: `${100 * across(from)}%`,
      width: `${100 * (across(to) - across(from))}%`,
      [growsUp ? 'bottom' : 'top']: `${((tree.depth[node] - 1) * rowPitch() - top.value) / density.value}px`,
      height: `${rowPitch() / density.value - 1}px`,
    };
  }

  const hovered = pointer.value && callUnder(pointer.value);
  return (
    <>
      <Axis ticks={ticks.value} width={width} caption={flame.view.value === 'calls' ? LABELS[graph.kind] : ''} />
      <div class="scroller" ref={scroller.element} onScroll={scroller.onScroll}>
        <div style={{ height: `${scroller.spacerHeight()}px`, minHeight: '100%' }}>
          <div class="stage" style={{ height: `${height}px` }}>
            <canvas
              ref={canvas}
              aria-label={LABELS[graph.kind]}
              onPointerDown={onPointerDown}
              onTouchStart={onTouch}
              onTouchMove={onTouch}
              onDblClick={onDblClick}
              onWheel={(event) => onFlameWheel(graph, event, event.currentTarget)}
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
      {hovered && pointer.value && <CallTooltip report={report} graph={graph} call={hovered} at={pointer.value} />}
    </>
  );
}
