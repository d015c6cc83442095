import { batch, computed, type Signal, signal } from '@preact/signals';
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
import { sampleAt, Track } from '../kernel/track';
import { ancestorAt } from '../kernel/tree';
import { createGraph, type Graph, type GraphKind } from './graph';
import { createGraphPlace, soughtBy } from './places';
import type { Figures } from './report';

export const VIEWS = ['time', 'weight', 'calls'] as const;
export type View = (typeof VIEWS)[number];

export function createFlame(figures: Figures, selected: Signal<number | null>) {
  const { header, tree, threads, range, nodes, hottest, matches, isIdle } = figures;
  const wantedView = signal<View>('time');
  const hasTimeOrder = computed(() => threads.value.length === 1 && threads.value[0].timeline);
  const view = computed(() => {
    const isPossible = { time: hasTimeOrder.value, weight: true, calls: figures.hasStacks }[wantedView.value];
    return isPossible ? wantedView.value : 'weight';
  });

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

  /** The function in the middle of the callers and callees. */
  const centre = computed(() => selected.value ?? hottest.value);

  // A place outlasts a switch of view and of folding, and is dropped when its axis comes to mean something else.
  const placeWithin = (...scope: { value: unknown }[]) =>
    computed(() => {
      for (const choice of scope) choice.value;
      return createGraphPlace(soughtBy(selected, figures.search));
    });
  const places = {
    time: placeWithin(threads, range),
    weight: placeWithin(threads, range),
    callers: placeWithin(threads, range, selected),
    callees: placeWithin(threads, range, selected),
  };
  /** Set when the places have come to rest. `byReader` is false where the page has moved them itself. */
  const rested = signal({ byReader: true });
  /** Counts the addresses followed and the calls to show the selection. After each, the views go to their aims. */
  const arrivals = signal(0);

  const heavy = (kind: GraphKind, source: Weighted) =>
    createGraph(
      kind,
      source.tree,
      new Track(leftHeavy(source.tree, source.weights, kind === 'weight' ? isIdle : () => false)),
      places[kind].value,
    );

  const isMatchFolded = computed(() => {
    const [found, into] = [matches.value, folded.value];
    return !!found && !!into && tree.fn.some((fn, node) => found[fn] && into.tree.fn[into.nodeOf[node]] === loader);
  });

  const graphsOf = {
    time: computed(() => [
      createGraph('time', folded.value?.tree ?? tree, timeTrack.value, places.time.value, range.value),
    ]),
    weight: computed(() => [heavy('weight', shown.value)]),
    calls: computed(() => {
      const id = centre.value ?? -1;
      const nodeOf = folded.value?.nodeOf;
      // Folding would hide some of the time of a function that the loader calls.
      const isFoldedAway = (fn: number, node: number) =>
        fn === id && nodeOf && shown.value.tree.fn[nodeOf[node]] !== id;
      const source = isMatchFolded.value || tree.fn.some(isFoldedAway) ? whole.value : shown.value;
      const calls = outermostCalls(source, id);
      return [heavy('callers', mergeCallers(source, calls)), heavy('callees', mergeCallees(source, calls))];
    }),
  };
  const graphs = computed((): Graph[] => graphsOf[view.value].value);

  /** By node of a graph: 1 if `isWanted` accepts its function, or one that is folded into it. */
  function mark(graph: Graph, isWanted: (fn: number) => unknown): Uint8Array {
    const marked = new Uint8Array(graph.tree.fn.length);
    const into = graph.tree === folded.value?.tree ? folded.value.nodeOf : null;
    const { fn } = into ? tree : graph.tree;
    for (let node = 1; node < fn.length; node++) if (isWanted(fn[node])) marked[into ? into[node] : node] = 1;
    return marked;
  }

  /** Folding changes the rows and the left-heavy order, so the reader's place follows the stack in its middle. */
  function setFolds(wanted: boolean): void {
    batch(() => {
      const [before] = graphs.value;
      const unfolding = folded.value?.nodeOf;
      const { from, to } = before.window.value;
      folds.value = wanted;
      const [after] = graphs.value;
      if (view.value === 'calls' || after === before) return;
      const moved = (node: number) => unfolding?.indexOf(node) ?? folded.value?.nodeOf[node] ?? node;
      const sample = sampleAt(before.track.times, (from + to) / 2);
      const leaf = before.track.nodes[sample] ?? 0;
      const top = ancestorAt(before.tree, leaf, Math.floor(before.place.row.value) + 1);
      after.place.row.value = Math.max(
        0,
        after.place.row.value + after.tree.depth[moved(top)] - before.tree.depth[top],
      );
      const now = after.kind === 'weight' ? after.track.nodes.indexOf(moved(leaf)) : -1;
      if (after.place.aim.value !== 'away') after.pin(null);
      const shift = now < 0 ? 0 : after.track.times[now] - before.track.times[sample];
      if (before.isZoomed.value) after.show({ from: from + shift, to: to + shift });
    });
  }

  /** How many times the reader has asked for the next match, less the times for the one before. */
  const steps = signal(0);
  /** Which of the matching stacks the reader has stepped to, from 1. */
  const stop = signal<{ at: number; of: number } | null>(null);

  return {
    places,
    rested,
    arrivals,
    mark,
    setFolds,
    steps,
    stop,
    wantedView,
    hasTimeOrder,
    view,
    loader,
    canFold,
    folds,
    centre,
    graphs,
  };
}
