import type { Signal } from '@preact/signals';
import { VIEWS } from '../state/flame';
import type { Graph } from '../state/graph';
import type { Report } from '../state/report';
import { returnFocus } from './focus';

export type Overlay = 'keys' | 'warnings' | null;

export const KEYS = [
  ['1, 2, 3', 'Time order, left-heavy, callers and callees'],
  ['+, -, Ctrl + scroll', 'Zoom'],
  ['←, →, drag', 'Pan'],
  ['Double-click', 'Fill the width with a box'],
  ['0', 'Reset the zoom and return to the top'],
  ['Click', 'Select a function and open its panel'],
  ['Drag on the timeline', 'Narrow every view to a range'],
  ['/', 'Search names, files and packages'],
  ['Enter, Shift + Enter', 'In the search: go to the next match, or the one before'],
  ['L', "Fold or unfold Node's module loader"],
  ['↑, ↓, ←, →', 'In a table: walk the rows, close and open them'],
  ['Esc', 'Clear the selection, then the search, the range and the label'],
  ['*', 'In a tree: open the heaviest path'],
  ['Click a mark or block', 'Narrow to its stretch; From and To join any two marks'],
  ['Alt + drag', 'On the timeline: do not snap to marks'],
  ['Click the timeline', 'Clear the range; drag an edge to move it'],
  ['Click a lane or band', 'Narrow to that thread or label, and again for all'],
  ['Click a heading', 'Sort, and again to reverse'],
  ['Drag the divider', 'Share the height between graph and table; double-click to undo'],
  ['Touch', 'Tap to select, drag to pan, pinch to zoom'],
  ['?', 'Show this list'],
];

const MOVES = new Map<string, (graph: Graph) => void>([
  ['+', (graph) => graph.zoom(0.5)],
  ['=', (graph) => graph.zoom(0.5)],
  ['-', (graph) => graph.zoom(2)],
  ['ArrowLeft', (graph) => graph.pan(-0.1)],
  ['ArrowRight', (graph) => graph.pan(0.1)],
  ['0', (graph) => graph.reset()],
]);

function clearOne({ selected, search, range, label }: Report): void {
  if (selected.value !== null) selected.value = null;
  else if (search.value) search.value = '';
  else if (range.value) range.value = null;
  else label.value = null;
}

export function onKey(report: Report, overlay: Signal<Overlay>, event: KeyboardEvent): void {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || overlay.value) return;
  if (target instanceof HTMLElement && target.matches('select, input:not([type=checkbox])')) {
    if (target.id !== 'search' || (key !== 'Escape' && key !== 'Enter')) return;
    if (key === 'Enter') report.flame.steps.value += event.shiftKey ? -1 : 1;
    else {
      report.search.value = '';
      returnFocus(target);
    }
    return;
  }
  const { flame } = report;
  const move = MOVES.get(key);
  if (move) flame.graphs.value.forEach(move);
  else if (/^[123]$/.test(key)) flame.wantedView.value = VIEWS[Number(key) - 1];
  else if (key === 'l' || key === 'L') flame.setFolds(!flame.folds.value);
  else if (key === '/') document.getElementById('search')?.focus();
  else if (key === '?') overlay.value = 'keys';
  else if (key === 'Escape') clearOne(report);
  else return;
  event.preventDefault();
}
