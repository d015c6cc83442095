import { computed, type Signal, signal } from '@preact/signals';
import { leftHeavy } from '../kernel/left-heavy';
import {
  foldFrames,
  markRuns,
  mergeCallees,
  mergeCallers,
  outermostCalls,
  type Weighted,
  weigh,
} from '../kernel/reshape';
import { Track } from '../kernel/track';
import { createGraph, type Graph, type GraphKind } from './graph';
import type { Figures } from './report';

export const VIEWS = ['time', 'weight', 'calls'] as const;
export type View = (typeof VIEWS)[number];

export function createFlame(figures: Figures, selected: Signal<number | null>) {
  const { header, tree, threads, range, nodes, hottest, isIdle } = figures;
  const wantedView = signal<View>('time');
  const hasTimeOrder = computed(() => threads.value.length === 1 && threads.value[0].timeline);
  const view = computed(() => (wantedView.value === 'time' && !hasTimeOrder.value ? 'weight' : wantedView.value));

  /** Stands for the module loader in the graphs' trees. It is no function of the profile. */
  const loader = header.functions.name.length;
  const canFold = header.loaderRuns.length > 1;
  const folds = signal(true);
  const folded = computed(() => {
    if (!canFold || !folds.value) return null;
    return foldFrames(tree, markRuns(header.loaderRuns, header.nodeCount), loader);
  });
  const whole = computed((): Weighted => ({ tree, weights: nodes.value }));
  const shown = computed(() => (folded.value ? weigh(folded.value, nodes.value.self) : whole.value));

  const timeTrack = computed(() => {
    const { nodes: sampled, times } = threads.value[0];
    const nodeOf = folded.value?.nodeOf;
    if (!nodeOf) return new Track(threads.value[0]);
    const mapped = new Uint32Array(sampled.length);
    for (let i = 0; i < mapped.length; i++) mapped[i] = nodeOf[sampled[i]];
    return new Track({ nodes: mapped, times });
  });
  const heavy = (kind: GraphKind, source: Weighted) =>
    createGraph(
      kind,
      source.tree,
      new Track(leftHeavy(source.tree, source.weights, kind === 'weight' ? isIdle : () => false)),
    );

  /** The function in the middle of the callers and callees. */
  const centre = computed(() => selected.value ?? hottest.value);

  // A graph keeps its window over a switch of view, and is dropped when what it shows changes.
  const graphsOf = {
    time: computed(() => [createGraph('time', folded.value?.tree ?? tree, timeTrack.value, range.value)]),
    weight: computed(() => [heavy('weight', shown.value)]),
    calls: computed(() => {
      const id = centre.value ?? -1;
      const nodeOf = folded.value?.nodeOf;
      // Folding would hide some of the time of a function that the loader calls.
      const isFoldedAway = (fn: number, node: number) =>
        fn === id && nodeOf && shown.value.tree.fn[nodeOf[node]] !== id;
      const source = tree.fn.some(isFoldedAway) ? whole.value : shown.value;
      const calls = outermostCalls(source, id);
      return [heavy('callers', mergeCallers(source, calls)), heavy('callees', mergeCallees(source, calls))];
    }),
  };
  const graphs = computed((): Graph[] => graphsOf[view.value].value);

  return { wantedView, hasTimeOrder, view, loader, canFold, folds, centre, graphs };
}
