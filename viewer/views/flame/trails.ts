// A change is often far below the rows in sight, so in a comparison the callers that lead to one are tinted.
import { changesBelow } from '../../kernel/changes-below';
import type { Comparison } from '../../payload/types';
import type { Graph } from '../../state/graph';
import { trailPixel } from '../palette';

/** Less than this share of the largest change leaves no trail. */
const FAINTEST = 0.05;

/** By node: 1 towards a regression, -1 towards an improvement, and 0 for neither or for a changed function itself. */
function findTrails({ functions, changeOf }: Comparison, { tree, track }: Graph): Int8Array {
  const deltas = changeOf.map((index) => {
    const change = functions[index];
    return change?.verdict === 'regression' || change?.verdict === 'improvement' ? change.delta : 0;
  });
  const least = FAINTEST * deltas.reduce((most, delta) => Math.max(most, Math.abs(delta)), 0);
  const below = changesBelow(tree, track, (fn) => deltas[fn] ?? 0);
  return Int8Array.from(below, (sum, node) => (deltas[tree.fn[node]] || Math.abs(sum) <= least ? 0 : Math.sign(sum)));
}

const known = new WeakMap<Graph, Int8Array>();

/** Looks up the tint of a node, or 0. Callers and callees hold only a part of each function's time, and have none. */
export function trailsOf(comparison: Comparison | undefined, graph: Graph): (node: number) => number {
  if (!comparison || graph.kind === 'callers' || graph.kind === 'callees') return () => 0;
  const trails = known.get(graph) ?? findTrails(comparison, graph);
  known.set(graph, trails);
  const pixels = [trailPixel('improvement'), 0, trailPixel('regression')];
  return (node) => pixels[trails[node] + 1];
}
