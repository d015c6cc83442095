// Keeps a graph on its aim. Only the reader's own zoom, pan or scroll can take that out of sight.
import { batch, effect, untracked } from '@preact/signals';
import { type Call, callAt, forEachBox } from '../../kernel/flame';
import { longestCall, markedStacks } from '../../kernel/seek';
import type { Graph } from '../../state/graph';
import type { Report } from '../../state/report';

/** What a graph has room for: pixels across, whole rows down, and the first row that it shows. */
export interface Sight {
  columns: number;
  rows: number;
  firstRow: number;
}

/** In CSS pixels. A narrower box is easily missed. */
const NOTICED = 4;
/** A call that needs a zoom is given this share of the width, which leaves its neighbours in sight. */
const SHARE = 0.15;

/** By node: 1 for the selected function. Among its callers and callees, that is the box in the middle. */
export function markSelected({ flame, selected }: Report, graph: Graph): Uint8Array | null {
  const id = selected.value;
  if (id === null) return null;
  if (flame.view.value !== 'calls') return flame.mark(graph, (fn) => fn === id);
  return Uint8Array.from(graph.tree.depth, (depth) => Number(depth === 1));
}

/** The pinned call, if it is in sight, however narrow. */
export function pinnedInSight({ tree, window, pinned }: Graph, { rows, firstRow }: Sight): Call | null {
  const call = pinned.value;
  if (!call || call.to <= window.value.from || call.from >= window.value.to) return null;
  const row = tree.depth[call.node] - 1;
  return row >= firstRow && row < firstRow + rows ? call : null;
}

/** The marked call to outline: the pinned one, or else the widest in sight. */
export function callInSight(graph: Graph, marked: Uint8Array, sight: Sight): Call | null {
  const pinned = pinnedInSight(graph, sight);
  if (pinned && marked[pinned.node]) return pinned;
  const { tree, track, window } = graph;
  const raster = { ...window.value, columns: sight.columns };
  let widest = { row: -1, left: 0, width: NOTICED };
  forEachBox(tree, track, raster, sight.firstRow, sight.firstRow + sight.rows, (node, row, left, right) => {
    if (marked[node] && right - left >= widest.width) widest = { row, left, width: right - left };
  });
  return callAt(tree, track, raster, widest.left, widest.row);
}

/** Pins a call and shows it, moving no more than that takes. */
function goTo(graph: Graph, call: Call, { columns, rows, firstRow }: Sight, leastColumns = NOTICED): void {
  const { from, to } = graph.window.value;
  const least = (leastColumns * (to - from)) / columns;
  const length = call.to - call.from;
  const isPast = leastColumns ? call.from < from || call.to > to : call.to <= from || call.from >= to;
  if (length < least || isPast) {
    const width = length < least || length > to - from ? length / SHARE : to - from;
    graph.show({ from: call.from - (width - length) / 2, to: call.to + (width - length) / 2 });
  }
  const row = graph.tree.depth[call.node] - 1;
  const isBeyond = row < firstRow || row >= firstRow + rows;
  graph.place.row.value = isBeyond ? Math.max(0, Math.min(row - Math.floor(rows / 2), graph.rows - rows)) : firstRow;
  graph.pin(call);
}

/** Keeps a graph on its aim until the returned function is called. `room` changes when the graph is resized. */
export function followAim(report: Report, graph: Graph, sight: () => Sight, room: () => unknown): () => void {
  const { flame, matches, search, selected } = report;
  const { tree, track, extent, place } = graph;
  const stacksOf = (marked: Uint8Array) => markedStacks(tree, track, extent, marked);
  const markMatches = () => matches.value && flame.mark(graph, (fn) => matches.value?.[fn]);
  const longestOf = (node: number) => longestCall(tree, track, extent, node);
  /** What the graph shows when it has no pin. */
  let wanted: Uint8Array | null = null;

  function go(call: Call, leastColumns?: number): void {
    goTo(graph, call, sight(), leastColumns);
    flame.rested.value = { byReader: false };
  }

  /** Returns the marked call that is then in sight. */
  function reveal(marked: Uint8Array | null): Call | null {
    const seen = marked && callInSight(graph, marked, sight());
    const [largest] = marked && !seen ? stacksOf(marked) : [];
    if (!largest) return seen;
    go(longestOf(largest));
    return graph.pinned.value;
  }

  function step(found: Uint8Array, by: number): void {
    const stacks = stacksOf(found);
    if (stacks.length === 0) return;
    const now = stacks.indexOf(graph.pinned.value?.node ?? 0);
    const at = (now < 0 && by < 0 ? stacks.length - 1 : now + by + stacks.length) % stacks.length;
    go(longestOf(stacks[at]));
    // The callers are stepped through too, but there is one counter.
    if (graph.kind !== 'callers') flame.stop.value = { at: at + 1, of: stacks.length };
  }

  function restoreAim(): void {
    const pinned = graph.pinned.value;
    if (pinned && !pinnedInSight(graph, sight())) go(pinned, 0);
    else if (!pinned && place.aim.value !== 'away') reveal(wanted);
  }

  function noteMove(): void {
    if (pinnedInSight(graph, sight())) return;
    const isLeft = wanted && !callInSight(graph, wanted, sight());
    place.aim.value = isLeft ? 'away' : null;
  }

  const causes = () => ({
    search: search.value,
    selected: selected.value,
    arrivals: flame.arrivals.value,
    steps: flame.steps.value,
    room: room(),
  });
  let last: ReturnType<typeof causes> | undefined;

  function update(now: ReturnType<typeof causes>): void {
    const before = last;
    last = now;
    const hasChanged = (cause: keyof typeof now) => now[cause] !== before?.[cause];
    if (hasChanged('selected') || hasChanged('search') || hasChanged('arrivals')) {
      flame.stop.value = null;
      wanted = markSelected(report, graph) ?? markMatches();
      // A search that is being typed leads to its matches, even away from the selection.
      const match = !hasChanged('selected') && !hasChanged('arrivals') && reveal(markMatches());
      if (!match) restoreAim();
      else if (now.selected !== null) graph.pin(match);
    } else if (hasChanged('steps')) {
      const found = markMatches();
      if (found) step(found, Math.sign(now.steps - (before?.steps ?? 0)));
    } else if (hasChanged('room')) restoreAim();
    else noteMove();
  }

  return effect(() => {
    const now = causes();
    graph.window.value;
    place.row.value;
    // A graph that has been replaced shares its place with the new one.
    untracked(() => flame.graphs.value.includes(graph) && batch(() => update(now)));
  });
}
