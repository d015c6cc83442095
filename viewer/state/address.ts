// Keeps the reader's choices in the URL's hash, so that a link and the back button restore them.
import { batch, effect, untracked } from '@preact/signals';
import { type Span, toTicks } from '../kernel/track';
import { METRICS, SHOWN_METRIC } from '../payload/embedded';
import { VIEWS, type View } from './flame';
import { findLabel, type Label, labelText } from './labels';
import type { Aim, GraphPlace } from './places';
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

const writeAim = (scale: number, aim: Aim) => (aim && aim !== 'away' ? `${aim.row},${aim.at / scale}` : (aim ?? ''));

function readAim(scale: number, text: string | null): Aim {
  const [row, at] = (text ?? '').split(',').map(Number);
  if (Number.isInteger(row) && row >= 0 && at >= 0) return { row, at: at * scale };
  return text === 'away' ? text : null;
}

/** A link keeps the latest of a tree's folds, so that it stays short enough to send. */
const MOST_FOLDS = 300;

/** The chosen row of a tree, then the rows that were opened, and with a minus those that were closed. */
function writeFolds({ tablePlace, search }: Report, tab: string): string {
  const { folds, key } = tablePlace(tab);
  if (tab !== 'top-down' && tab !== 'bottom-up') return '';
  const chosen = folds.value.search === search.value ? [...folds.value.chosen] : [];
  const keys = chosen.slice(-MOST_FOLDS).map(([row, open]) => (open ? row : -row));
  return [key.value, ...keys]
    .map((row) => row.toString(36))
    .join()
    .replace(/^-1$/, '');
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
    ...Object.fromEntries(places.map(([kind, { aim }]) => [`${kind}.aim`, writeAim(header.scale, aim.value)])),
    scroll: String(Math.round(table.top.value) || ''),
    'scroll.aim': writeAim(1, table.aim.value),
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
    rows: writeFolds(report, tab),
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

function followPlaces({ flame, header }: Report, members: URLSearchParams): void {
  for (const [kind, { value: place }] of Object.entries(flame.places)) {
    const [row, from, to] = (members.get(kind) ?? '').split(',').map(Number);
    place.row.value = row > 0 && row < Infinity ? row : 0;
    place.zoom.value =
      from >= 0 && from < to && to < Infinity ? { from: from * header.scale, to: to * header.scale } : null;
    place.aim.value = readAim(header.scale, members.get(`${kind}.aim`));
  }
  flame.rested.value = { byReader: false };
  flame.arrivals.value++;
}

function followTable({ tablePlace, tab, search }: Report, members: URLSearchParams): void {
  const place = tablePlace(tab.value);
  const top = Number(members.get('scroll'));
  place.sort.value = members.get('sort') ?? '';
  place.top.value = top > 0 && top < Infinity ? top : 0;
  place.search = search.value;
  place.aim.value = readAim(1, members.get('scroll.aim'));
  const [key = -1, ...folds] = (members.get('rows')?.match(/-?[\da-z]+/g) ?? []).map((row) => Number.parseInt(row, 36));
  if (members.has('rows')) place.key.value = key;
  place.folds.value = { search: search.value, chosen: new Map(folds.map((row) => [Math.abs(row), row > 0])) };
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
    for (const { value } of Object.values(flame.places)) {
      writePlace(1, value);
      value.aim.value;
    }
    tablePlace(tab.value).aim.value;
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
  const isPlace = (key: string) => key in flame.places || /^(scroll|rows)$|\.aim$/.test(key);
  const choices = changed.filter((key) => !isPlace(key)).join();
  if (choices === 'search') {
    const [old, text] = [before.get('search') ?? '', now.get('search') ?? ''];
    return text.startsWith(old) ? 'typing' : text === old.slice(0, -1) ? 'erasing' : 'search';
  }
  const windowOf = (members: URLSearchParams, key: string) => (members.get(key) ?? '').replace(/^[^,]*/, '');
  const isZoom =
    flame.rested.peek().byReader &&
    changed.some((key) => key in flame.places && windowOf(before, key) !== windowOf(now, key));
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
    try {
      history[goesOn ? 'replaceState' : 'pushState'](null, '', link);
    } catch {
      // Safari and sandboxed frames may refuse, and the page works on without an address.
    }
  });
}
