// Boxes can number samples × depth, so none are stored. Each pixel column looks up the sample at its
// centre, and a picture costs columns × rows whatever the profile's size.
import { type Span, sampleAt, type Track } from './track';
import { ancestorAt, type Tree } from './tree';

/** A window on the axis, cut into pixel columns. */
export interface Raster extends Span {
  columns: number;
}

/** One call in time order; all calls of one stack in the left-heavy order. */
export interface Call extends Span {
  node: number;
}

/** Columns lie on a grid fixed to the axis, so that panning moves the picture without resampling it. */
function columnTime({ from, to, columns }: Raster, column: number): number {
  const step = (to - from) / columns;
  return (Math.round(from / step) + column + 0.5) * step;
}

/** The stack under each column (0 for none), and the bounds of the nodes sampled since the column before. */
function sampleColumns(track: Track, raster: Raster): Record<'nodes' | 'lowest' | 'highest', Uint32Array> {
  const nodes = new Uint32Array(raster.columns);
  const lowest = new Uint32Array(raster.columns);
  const highest = new Uint32Array(raster.columns);
  for (let column = 0, previous = -1; column < raster.columns; column++) {
    const sample = sampleAt(track.times, columnTime(raster, column));
    if (sample < 0 || sample >= track.nodes.length) continue;
    const bounds = track.bounds(previous < 0 ? sample : previous, sample + 1);
    nodes[column] = track.nodes[sample];
    lowest[column] = bounds.lowest;
    highest[column] = bounds.highest;
    previous = sample;
  }
  return { nodes, lowest, highest };
}

/** Visits the boxes of the rows `firstRow..stopRow`, each over the columns `left..right`. Row 0 is depth 1. */
export function forEachBox(
  tree: Tree,
  track: Track,
  raster: Raster,
  firstRow: number,
  stopRow: number,
  visit: (node: number, row: number, left: number, right: number) => void,
): void {
  const { parent, depth, end } = tree;
  const { nodes, lowest, highest } = sampleColumns(track, raster);
  for (let column = 0; column < nodes.length; column++) nodes[column] = ancestorAt(tree, nodes[column], stopRow);

  // From the deepest row up, each box handing its columns to its caller.
  for (let row = stopRow - 1; row >= firstRow; row--) {
    for (let column = 0; column < nodes.length; ) {
      const left = column++;
      const node = nodes[left];
      if (depth[node] <= row) continue;
      nodes[left] = parent[node];
      while (column < nodes.length && nodes[column] === node && lowest[column] >= node && highest[column] < end[node]) {
        nodes[column++] = parent[node];
      }
      visit(node, row, left, column);
    }
  }
}

/** The call drawn at a column and row, with its exact extent. */
export function callAt(tree: Tree, track: Track, raster: Raster, column: number, row: number): Call | null {
  const sample = sampleAt(track.times, columnTime(raster, column));
  if (row < 0 || sample < 0 || sample >= track.nodes.length || tree.depth[track.nodes[sample]] <= row) return null;
  const node = ancestorAt(tree, track.nodes[sample], row + 1);
  return { node, ...track.runAround(sample, node, tree.end[node]) };
}

/** The number of rows that have a box. A deeper stack may lie between two columns. */
export function drawnRows({ depth }: Tree, { nodes, times }: Track, raster: Raster): number {
  let deepest = 0;
  for (let column = 0; column < raster.columns; column++) {
    deepest = Math.max(deepest, depth[nodes[sampleAt(times, columnTime(raster, column))] ?? 0]);
  }
  return deepest;
}

/** The number of rows that a stretch of the track needs. */
export function deepestStack({ depth }: Tree, { nodes, times }: Track, { from, to }: Span): number {
  let deepest = 0;
  for (let i = Math.max(0, sampleAt(times, from)); i < nodes.length && times[i] < to; i++) {
    if (depth[nodes[i]] > deepest) deepest = depth[nodes[i]];
  }
  return deepest;
}
