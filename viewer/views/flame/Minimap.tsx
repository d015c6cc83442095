import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Call } from '../../kernel/flame';
import { sketch } from '../../kernel/seek';
import type { Graph } from '../../state/graph';
import { fractionOf, placeOn } from '../timeline/spans';
import { followPress } from './input';

/** In CSS pixels; so is the side of a mark. */
const WIDTH = 120;
const HEIGHT = 84;
const MARK = 2;

interface Props {
  graph: Graph;
  marked: Uint8Array;
  /** The outlined call. */
  pointed: Call | null;
  /** The rows in sight, with fractions. */
  firstRow: number;
  rows: number;
  /** The graph's, in CSS pixels. */
  width: number;
}

/** The whole graph in small, with its marked boxes and the part that is in sight. A click or a drag goes there. */
export function Minimap({ graph, marked, pointed, firstRow, rows, width }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { extent, window } = graph;
  const growsUp = graph.kind === 'callers';
  const allRows = Math.max(graph.rows, rows);

  useLayoutEffect(() => {
    const context = canvas.current?.getContext('2d') as CanvasRenderingContext2D;
    const pitch = HEIGHT / allRows;
    context.clearRect(0, 0, WIDTH, HEIGHT);
    sketch(graph.tree, graph.track, extent, marked, WIDTH / MARK).forEach(({ deepest, marks }, part) => {
      context.fillStyle = '#8892a355';
      context.fillRect(part * MARK, 0, MARK, deepest * pitch);
      context.fillStyle = '#e8590c';
      for (const top of new Set([...marks].map((depth) => Math.floor((depth - 1) * pitch)))) {
        context.fillRect(part * MARK, Math.min(top, HEIGHT - MARK), MARK, Math.max(MARK, pitch));
      }
    });
  }, [graph, marked, allRows]);

  function onPointerDown(event: PointerEvent) {
    const { left, top, bottom } = (event.currentTarget as Element).getBoundingClientRect();
    const centreOn = (dx: number, dy: number) => {
      const at = extent.from + ((event.clientX + dx - left) / WIDTH) * (extent.to - extent.from);
      const half = (window.value.to - window.value.from) / 2;
      const y = growsUp ? bottom - event.clientY - dy : event.clientY + dy - top;
      graph.show({ from: at - half, to: at + half });
      graph.place.row.value = Math.max(0, Math.min((y / HEIGHT) * allRows - rows / 2, allRows - rows));
    };
    followPress(event, centreOn, () => centreOn(0, 0));
  }

  // It moves aside for a call that it could cover.
  const isAside = pointed && (1 - fractionOf(window.value, pointed.from)) * width < 1.5 * WIDTH;
  const down = (count: number) => `${(100 * count) / allRows}%`;
  return (
    <div
      class={`minimap${growsUp ? ' grows-up' : ''}${isAside ? ' aside' : ''}`}
      title="The whole graph, and where the matches are"
      onPointerDown={onPointerDown}
    >
      <canvas ref={canvas} width={WIDTH} height={HEIGHT} />
      <i style={{ ...placeOn(extent, window.value), top: down(firstRow), height: down(rows) }} />
    </div>
  );
}
