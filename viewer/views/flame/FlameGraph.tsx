import { batch, effect, type ReadonlySignal, useComputed, useSignal } from '@preact/signals';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { type Call, callAt, drawnRows } from '../../kernel/flame';
import type { Graph } from '../../state/graph';
import type { Report } from '../../state/report';
import { Axis, TICK_SPACING } from '../Axis';
import { onClicks } from '../clicks';
import { axisTicks } from '../format';
import { holdViews } from '../steady';
import type { Point } from '../Tooltip';
import { density, prepareCanvas, useScroller } from '../viewport';
import { CallTooltip } from './CallTooltip';
import { followPinch, followPress, glide, onFlameWheel } from './input';
import { Minimap } from './Minimap';
import { paintFlame, rowPitch } from './paint';
import { callInSight, followAim, markSelected, pinnedInSight } from './reveal';
import { Whereabouts } from './Whereabouts';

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
  const rowHeight = () => rowPitch() / density.value;
  const canvas = useRef<HTMLCanvasElement>(null);
  const onTouch = useMemo(() => followPinch(current), []);
  const pointer = useSignal<Point | null>(null);
  const columns = useSignal(0);
  const raster = useComputed(() => ({ ...current().window.value, columns: columns.value }));
  /** Only rows that have a box can be scrolled to. */
  const rows = useComputed(() => drawnRows(current().tree, current().track, raster.value));
  const position = {
    get value() {
      return current().place.row.value * rowHeight();
    },
    set value(offset) {
      current().place.row.value = offset / rowHeight();
    },
  };
  // A zoom on a pinned call can leave fewer rows below it, which must not move it.
  const contentHeight = (room: number) =>
    Math.max(rows.value * rowHeight(), current().pinned.value ? position.value + room : 0);
  const scroller = useScroller(contentHeight, position, growsUp);
  useLayoutEffect(
    () =>
      effect(() => {
        columns.value = Math.floor(scroller.size.value.width * density.value);
      }),
    [],
  );
  const top = useComputed(() => Math.round(scroller.offset() * density.value));
  const marked = useComputed(() => {
    const [id, matches] = [flame.view.value === 'calls' ? null : selected.value, report.matches.value];
    return id === null && !matches ? null : flame.mark(current(), (fn) => fn === id || matches?.[fn]);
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
        paintFlame(context, report, { ...scene, marked: marked.value });
      }),
    [],
  );

  const { width, height } = scroller.size.value;
  function sight() {
    const { width, height } = scroller.size.value;
    const firstRow = Math.max(0, Math.ceil(scroller.offset() / rowHeight() - 0.5));
    const stopRow = Math.round((scroller.offset() + height) / rowHeight());
    return { columns: Math.max(1, width), rows: Math.max(1, stopRow - firstRow), firstRow };
  }
  useLayoutEffect(() => followAim(report, graph, sight, () => scroller.size.value), [graph]);
  const selection = useComputed(() => markSelected(report, current()));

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
    const drag = (dx: number, dy: number) => {
      const shift = (dx / width) * (to - from);
      graph.show({ from: from - shift, to: to - shift });
      scroller.scrollTo(growsUp ? offset + dy : offset - dy);
    };
    followPress(event, drag, onClick);
  }

  /** Selecting can change the graph, or cover it with the panel, so it waits until no second click can come. */
  function onClick(event: MouseEvent) {
    const call = callUnder(event);
    const id = call && tree.fn[call.node];
    const pin = () =>
      batch(() => {
        position.value = scroller.offset();
        graph.pin(call);
      });
    if (call) pin();
    const select = () => {
      if (pointer.value) holdViews(canvas.current?.closest('.flame') as Element);
      if (id === flame.loader) flame.setFolds(false);
      else if (id !== null || flame.view.value !== 'calls') {
        batch(() => {
          selected.value = id;
          if (call) pin();
          else graph.pin(null);
        });
      }
    };
    onClicks(event, select, () => (call ? glide(graph, call) : graph.reset()));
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

  const pinned = pinnedInSight(graph, sight());
  const chosen = selection.value && callInSight(graph, selection.value, sight());
  const pointed = chosen ?? pinned;
  const isAllShown = !graph.isZoomed.value && graph.rows * rowHeight() <= height;
  const hovered = pointer.value && callUnder(pointer.value);
  return (
    <>
      <Axis ticks={ticks.value} width={width} caption={flame.view.value === 'calls' ? LABELS[graph.kind] : ''} />
      {selected.value !== null && !chosen && !growsUp && (
        <Whereabouts report={report} graph={graph} id={selected.value} />
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by key */}
      <div class="scroller" tabIndex={0} ref={scroller.element} onScroll={scroller.onScroll}>
        <div style={{ height: `${scroller.spacerHeight()}px`, minHeight: '100%' }}>
          <div class="stage" style={{ height: `${height}px` }}>
            <canvas
              ref={canvas}
              aria-label={LABELS[graph.kind]}
              onPointerDown={onPointerDown}
              onTouchStart={onTouch}
              onTouchMove={onTouch}
              onWheel={(event) => onFlameWheel(graph, event, event.currentTarget)}
              onPointerMove={(event) => {
                pointer.value = event.buttons === 0 ? event : null;
              }}
              onPointerLeave={() => {
                pointer.value = null;
              }}
            />
            {hovered && <div class="outline" style={outline(hovered)} />}
            {chosen && <div class="outline pointed chosen" style={outline(chosen)} />}
            {pinned && pinned !== chosen && <div class="outline pointed" style={outline(pinned)} />}
            {marked.value && !isAllShown && (
              <Minimap
                graph={graph}
                marked={marked.value}
                pointed={pointed}
                width={width}
                firstRow={scroller.offset() / rowHeight()}
                rows={height / rowHeight()}
              />
            )}
          </div>
        </div>
      </div>
      {hovered && pointer.value && <CallTooltip report={report} graph={graph} call={hovered} at={pointer.value} />}
    </>
  );
}
