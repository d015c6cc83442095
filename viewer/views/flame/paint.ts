import { forEachBox, type Raster } from '../../kernel/flame';
import type { Graph } from '../../state/graph';
import type { Report } from '../../state/report';
import { LOADER_NAME } from '../../state/search';
import { startOf } from '../cut';
import { labelOf } from '../format';
import { fade, ink } from '../palette';
import { density } from '../viewport';
import { trailsOf } from './trails';

/** Sizes in CSS pixels. */
const ROW_HEIGHT = 19;
const LABEL_PADDING = 4;
const NARROWEST_LABELLED = 30;
const NARROWEST_SEPARATED = 5;
const FONT_SIZE = 11.5;

/** No character is narrower than this many CSS pixels, which bounds the text worth measuring. */
const NARROWEST_CHARACTER = 2;

/** A row's height in device pixels. It is whole, so that every edge is sharp. */
export const rowPitch = (): number => Math.round(ROW_HEIGHT * density.value);

export interface Scene {
  graph: Graph;
  raster: Raster;
  /** The first visible device pixel, counted from the outer edge of row 0. */
  top: number;
  /** Fractions of the width. */
  gridLines: number[];
  /** By node: 1 for what is selected or matches. Null if nothing is, and then nothing fades. */
  marked: Uint8Array | null;
  pixelOf: (fn: number) => number;
}

interface Label {
  node: number;
  row: number;
  left: number;
  right: number;
}

const strip = document.createElement('canvas');

/** Stretches an image of one pixel a row over the rows' real height: one draw call, however many boxes. */
function drawStretched(context: CanvasRenderingContext2D, image: ImageData, top: number, height: number): void {
  if (strip.width !== image.width || strip.height !== image.height) {
    Object.assign(strip, { width: image.width, height: image.height });
  }
  strip.getContext('2d')?.putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(strip, 0, top, image.width, height);
}

function shorten(context: CanvasRenderingContext2D, label: string, room: number): string {
  let length = Math.min(label.length, Math.ceil(room / NARROWEST_CHARACTER));
  for (;;) {
    const text = length < label.length ? `${startOf(label, length)}…` : label;
    const { width } = context.measureText(text);
    if (width <= room) return text;
    length = Math.min(length - 1, Math.floor((length * room) / width));
    if (length < 2) return '';
  }
}

export function paintFlame(context: CanvasRenderingContext2D, report: Report, scene: Scene): void {
  const { graph, raster, top, gridLines, marked, pixelOf } = scene;
  const { header, flame } = report;
  const { tree } = graph;
  const growsUp = graph.kind === 'callers';
  const { width, height } = context.canvas;
  const scale = density.value;
  const pitch = rowPitch();
  const gap = Math.max(1, Math.floor(scale));
  const firstRow = Math.floor(top / pitch);
  const stopRow = Math.ceil((top + height) / pitch);
  const isFaded = (node: number) => marked?.[node] === 0;

  const image = new ImageData(width, stopRow - firstRow);
  const pixels = new Int32Array(image.data.buffer);
  const labels: Label[] = [];
  const trailOf = trailsOf(header.comparison, graph);
  forEachBox(tree, graph.track, raster, firstRow, stopRow, (node, row, left, right) => {
    const fn = tree.fn[node];
    const color = trailOf(node) || pixelOf(fn);
    const pixel = isFaded(node) ? fade(color) : color;
    const start = (row - firstRow) * width;
    const stop = right - left > NARROWEST_SEPARATED * scale && right < width ? right - gap : right;
    for (let column = left; column < stop; column++) pixels[start + column] = pixel;
    if (right - left >= NARROWEST_LABELLED * scale) labels.push({ node, row, left, right });
  });

  if (growsUp) context.setTransform(1, 0, 0, -1, 0, height);
  context.fillStyle = ink.value.grid;
  for (const at of gridLines) context.fillRect(Math.round(at * width), 0, gap, height);
  drawStretched(context, image, firstRow * pitch - top, image.height * pitch);
  for (let row = firstRow + 1; row <= stopRow; row++) context.clearRect(0, row * pitch - top - gap, width, gap);

  context.resetTransform();

  context.font = `${FONT_SIZE * scale}px Inter, system-ui, sans-serif`;
  const baseline = Math.round((pitch - gap) / 2 + FONT_SIZE * scale * 0.36);
  const padding = Math.round(LABEL_PADDING * scale);
  for (const { node, row, left, right } of labels) {
    const fn = tree.fn[node];
    context.fillStyle = isFaded(node) || report.isIdle(fn) ? ink.value.faded : ink.value.label;
    const text = shorten(context, fn === flame.loader ? LOADER_NAME : labelOf(header, fn), right - left - 2 * padding);
    const y = row * pitch - top;
    context.fillText(text, left + padding, (growsUp ? height - y - pitch + gap : y) + baseline);
  }
}
