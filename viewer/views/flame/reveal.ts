// Brings the selection and the search's matches into sight.
import { batch, effect, untracked } from '@preact/signals';
import { forEachBox } from '../../kernel/flame';
import { longestCall, markedStacks } from '../../kernel/seek';
import type { Graph } from '../../state/graph';
import type { Report } from '../../state/report';

/** What a graph has room for: CSS pixels across, whole rows down, and the first row that it shows. */
export interface Sight {
  columns: number;
  rows: number;
  firstRow: number;
}

/** In CSS pixels. A narrower box is easily missed. */
const NOTICED = 4;
/** A call that needs a zoom is given this share of the width, which leaves its neighbours in sight. */
const SHARE = 0.15;

function isInSight({ tree, track, window }: Graph, marked: Uint8Array, { columns, rows, firstRow }: Sight): boolean {
  let seen = false;
  forEachBox(tree, track, { ...window.value, columns }, firstRow, firstRow + rows, (node, _row, left, right) => {
    seen ||= marked[node] === 1 && right - left >= NOTICED;
  });
  return seen;
}

/** Shows a stack's longest call, and moves no more than that takes. */
function goTo(graph: Graph, node: number, { columns, rows, firstRow }: Sight): void {
  const call = longestCall(graph.tree, graph.track, graph.extent, node);
  const { from, to } = graph.window.value;
  const least = (NOTICED * (to - from)) / columns;
  const length = call.to - call.from;
  if (length < least || call.from < from || call.to > to) {
    const width = length < least || length > to - from ? length / SHARE : to - from;
    graph.show({ from: call.from - (width - length) / 2, to: call.to + (width - length) / 2 });
  }
  const row = graph.tree.depth[node] - 1;
  if (row < firstRow || row >= firstRow + rows) graph.place.row.value = Math.max(0, row - Math.floor(rows / 2));
  graph.pointed.value = call;
}

/** Keeps a graph on what the reader looks for, until the returned function is called. */
export function followSought(report: Report, graph: Graph, sight: () => Sight): () => void {
  const { flame, matches } = report;
  const { place } = graph;
  const stacksOf = (marked: Uint8Array) => markedStacks(graph.tree, graph.track, graph.extent, marked);
  const markMatches = (found: Uint8Array) => flame.mark(graph, (fn) => found[fn]);
  let steps = flame.steps.peek();

  function reveal(marked: Uint8Array): void {
    if (isInSight(graph, marked, sight())) return;
    const [largest] = stacksOf(marked);
    if (largest) goTo(graph, largest, sight());
  }

  function step(found: Uint8Array, by: number): void {
    const stacks = stacksOf(markMatches(found));
    if (stacks.length === 0) return;
    const now = stacks.indexOf(graph.pointed.value?.node ?? 0);
    const at = (now < 0 && by < 0 ? stacks.length - 1 : now + by + stacks.length) % stacks.length;
    goTo(graph, stacks[at], sight());
    // The callers are stepped through too, but there is one counter.
    if (graph.kind !== 'callers') flame.stop.value = { at: at + 1, of: stacks.length };
  }

  function update(search: string, selected: number | null, by: number): void {
    const [before, found] = [place.sought, matches.value];
    place.sought = { search, selected };
    if (found && by !== 0) step(found, Math.sign(by));
    else {
      flame.stop.value = null;
      if (search === before.search && selected === before.selected) return;
      graph.pointed.value = null;
      if (selected !== null && selected !== before.selected && flame.view.value !== 'calls') {
        reveal(flame.mark(graph, (fn) => fn === selected));
      } else if (found && search !== before.search) reveal(markMatches(found));
    }
    flame.rested.value = { byReader: false };
  }

  return effect(() => {
    const [search, selected, by] = [report.search.value, report.selected.value, flame.steps.value - steps];
    steps += by;
    flame.arrivals.value;
    // A graph that has been replaced shares its place with the new one.
    untracked(() => flame.graphs.value.includes(graph) && batch(() => update(search, selected, by)));
  });
}
