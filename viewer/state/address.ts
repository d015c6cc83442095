// Keeps the reader's choices in the URL's hash, so that a link and the back button restore them.
import { batch, effect, untracked } from '@preact/signals';
import { type Span, toTicks } from '../kernel/track';
import { METRICS, SHOWN_METRIC } from '../payload/embedded';
import { VIEWS, type View } from './flame';
import { findLabel, type Label, labelText } from './labels';
import { type GraphPlace, nothingSought } from './places';
import type { Report } from './report';

export interface Choices {
  view: View;
  tab: string;
  thread: number | null;
  label: Label | null;
  range: Span | null;
  search: string;
  selected: number | null;
  folds: boolean;
}

/** The first row in sight, then the window if it is zoomed, as in `12,250,900`. */
function writePlace(scale: number, { row, zoom }: GraphPlace): string {
  const parts = [Math.round(row.value * 100) / 100];
  // The tidier number is used only where it is as good as the true one.
  const tidy = (ticks: number, { from, to }: Span) => (to - from > 1e4 ? Math.round(ticks) : ticks) / scale;
  if (zoom.value) parts.push(tidy(zoom.value.from, zoom.value), tidy(zoom.value.to, zoom.value));
  return parts.join().replace(/^0$/, '');
}

/** A link to other evidence starts from the top. Links are not made again for each frame of a zoom, but once it rests. */
function placesFor(report: Report, changes: Partial<Choices>): Record<string, string> {
  const { flame, header } = report;
  if (Object.keys(changes).some((key) => key !== 'tab' && key !== 'view')) return {};
  flame.rested.value;
  const places = Object.entries(flame.places).map(([kind, place]) => [kind, place.value] as const);
  const table = report.tablePlace(changes.tab ?? report.tab.value);
  return untracked(() => ({
    ...Object.fromEntries(places.map(([kind, place]) => [kind, writePlace(header.scale, place)])),
    scroll: String(Math.round(table.top.value) || ''),
  }));
}

/** A hash of the present choices, but for `changes`. What is as the page opens is left out. */
export function linkTo(report: Report, changes: Partial<Choices> = {}): string {
  const { view, tab, thread, label, range, search, selected, folds }: Choices = {
    view: report.flame.wantedView.value,
    tab: report.tab.value,
    thread: report.thread.value,
    label: report.label.value,
    range: report.range.value,
    search: report.search.value,
    selected: report.selected.value,
    folds: report.flame.folds.value,
    ...changes,
  };
  const { scale } = report.header;
  const members = Object.entries({
    metric: SHOWN_METRIC === METRICS[0] ? '' : SHOWN_METRIC,
    view: view === 'time' ? '' : view,
    tab,
    thread: String(thread ?? ''),
    label: label ? labelText(label) : '',
    range: range ? `${range.from / scale},${range.to / scale}` : '',
    search,
    fn: String(selected ?? ''),
    loader: folds ? '' : 'shown',
    lanes: report.busiestFirst.value ? 'busy' : '',
    sort: report.tablePlace(tab).sort.value,
    ...placesFor(report, changes),
  });
  return `#${new URLSearchParams(members.filter(([, text]) => text))}`.replaceAll('%2C', ',');
}

function readRange({ header, axis }: Report, text: string): Span | null {
  if (!axis) return null;
  const [start, stop] = text.split(',').map((part) => toTicks(header.scale, Number.parseFloat(part)));
  const range = { from: Math.max(start, axis.from), to: Math.min(stop, axis.to) };
  return range.from < range.to ? range : null;
}

function followPlaces({ flame, header, search, selected }: Report, members: URLSearchParams): void {
  for (const [kind, { value: place }] of Object.entries(flame.places)) {
    const [row, from, to] = (members.get(kind) ?? '').split(',').map(Number);
    place.row.value = row > 0 && row < Infinity ? row : 0;
    place.zoom.value =
      from >= 0 && from < to && to < Infinity ? { from: from * header.scale, to: to * header.scale } : null;
    // A place that was given, or that the reader comes back to, stands even if the selection is out of sight.
    const stands = members.has(kind) || history.state?.includes?.(kind);
    place.sought = stands ? { search: search.value, selected: selected.value } : nothingSought();
  }
  flame.rested.value = { byReader: false };
  flame.arrivals.value++;
}

function followTable({ tablePlace, tab, search, selected }: Report, members: URLSearchParams): void {
  const place = tablePlace(tab.value);
  const top = Number(members.get('scroll'));
  place.sort.value = members.get('sort') ?? '';
  place.top.value = top > 0 && top < Infinity ? top : 0;
  place.sought = place.top.value ? { search: search.value, selected: selected.value } : nothingSought();
}

/** Whatever makes no sense for this profile is taken as not given. */
function follow(report: Report, hash: string): void {
  const members = new URLSearchParams(hash.slice(1));
  const text = (key: string) => members.get(key) ?? '';
  const index = (key: string, count: number) => (/^\d+$/.test(text(key)) && +text(key) < count ? +text(key) : null);
  const range = readRange(report, text('range'));
  batch(() => {
    report.flame.wantedView.value = VIEWS.find((view) => view === text('view')) ?? 'time';
    report.flame.folds.value = text('loader') !== 'shown';
    report.tab.value = text('tab');
    report.thread.value = index('thread', report.header.comparison ? 0 : report.allThreads.length);
    if (text('label') !== (report.label.value ? labelText(report.label.value) : '')) {
      report.label.value = findLabel(report.header, text('label'));
    }
    report.search.value = text('search');
    report.selected.value = index('fn', report.header.functions.name.length) || null;
    if (range?.from !== report.range.value?.from || range?.to !== report.range.value?.to) report.range.value = range;
    report.busiestFirst.value = text('lanes') === 'busy';
    followTable(report, members);
    followPlaces(report, members);
  });
}

/** Changes that follow one another within this time, as in typing or a held key, make one step of history. */
const BURST_MS = 400;

/** A graph or table that has not moved for this long has come to rest. */
const REST_MS = 150;

function noteRests({ flame, tablePlace, tab }: Report): void {
  effect(() => {
    for (const { value } of Object.values(flame.places)) writePlace(1, value);
    tablePlace(tab.value).top.value;
    const timer = setTimeout(() => {
      flame.rested.value = { byReader: true };
    }, REST_MS);
    return () => clearTimeout(timer);
  });
}

/** Names the change from one address to the next. A scroll, and a move that the reader did not make, have no name. */
function kindOfStep({ flame }: Report, before: URLSearchParams, now: URLSearchParams): string {
  const changed = [...new Set([...before.keys(), ...now.keys()])].filter((key) => before.get(key) !== now.get(key));
  const choices = changed.filter((key) => !(key in flame.places) && key !== 'scroll').join();
  if (choices === 'search') {
    const [old, text] = [before.get('search') ?? '', now.get('search') ?? ''];
    return text.startsWith(old) ? 'typing' : text === old.slice(0, -1) ? 'erasing' : 'search';
  }
  const windowOf = (members: URLSearchParams, key: string) => (members.get(key) ?? '').replace(/^[^,]*/, '');
  const isZoom = flame.rested.peek().byReader && changed.some((key) => windowOf(before, key) !== windowOf(now, key));
  return choices || (isZoom ? 'zoom' : '');
}

export function keepInAddress(report: Report): void {
  let known = '';
  let last = { kind: '', at: 0 };
  const arrive = () => {
    batch(() => {
      follow(report, location.hash);
      known = linkTo(report);
      last = { kind: '', at: 0 };
    });
  };
  arrive();
  addEventListener('hashchange', arrive);
  noteRests(report);

  effect(() => {
    const link = linkTo(report);
    if (link === known) return;
    const kind = kindOfStep(report, new URLSearchParams(known.slice(1)), new URLSearchParams(link.slice(1)));
    const at = performance.now();
    const goesOn =
      kind === '' ||
      (kind === 'typing' && ['typing', 'erasing', 'search'].includes(last.kind)) ||
      (kind === last.kind && (kind === 'erasing' || (kind === 'fn' && at - last.at < BURST_MS)));
    known = link;
    if (kind) last = { kind, at };
    const inSight = report.flame.graphs.peek().map((graph) => graph.kind);
    try {
      history[goesOn ? 'replaceState' : 'pushState'](inSight, '', link);
    } catch {
      // Safari and sandboxed frames may refuse, and the page works on without an address.
    }
  });
}
