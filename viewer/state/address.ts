// Keeps the reader's choices in the URL's hash, so that a link and the back button restore them.
import { batch, effect } from '@preact/signals';
import { type Span, toTicks } from '../kernel/track';
import { METRICS, SHOWN_METRIC } from '../payload/embedded';
import { VIEWS, type View } from './flame';
import { findLabel, type Label, labelText } from './labels';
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
  });
  return `#${new URLSearchParams(members.filter(([, text]) => text))}`.replaceAll('%2C', ',');
}

function readRange({ header, axis }: Report, text: string): Span | null {
  if (!axis) return null;
  const [start, stop] = text.split(',').map((part) => toTicks(header.scale, Number.parseFloat(part)));
  const range = { from: Math.max(start, axis.from), to: Math.min(stop, axis.to) };
  return range.from < range.to ? range : null;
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
  });
}

/** Changes that follow one another within this time, as in typing or a held key, make one step of history. */
const BURST_MS = 400;

export function keepInAddress(report: Report): void {
  let known = '';
  let lastStep = { kind: '', at: 0 };
  const arrive = () => {
    batch(() => {
      follow(report, location.hash);
      known = linkTo(report);
      lastStep = { kind: '', at: 0 };
    });
  };
  arrive();
  addEventListener('hashchange', arrive);

  effect(() => {
    const link = linkTo(report);
    if (link === known) return;
    const [before, now] = [known, link].map((hash) => new URLSearchParams(hash.slice(1)));
    const kind = [...new Set([...before.keys(), ...now.keys()])]
      .filter((key) => before.get(key) !== now.get(key))
      .join();
    const at = performance.now();
    const goesOn = kind === lastStep.kind && (kind === 'search' || (kind === 'fn' && at - lastStep.at < BURST_MS));
    known = link;
    lastStep = { kind, at };
    try {
      history[goesOn ? 'replaceState' : 'pushState'](null, '', link);
    } catch {
      // Safari and sandboxed frames may refuse, and the page works on without an address.
    }
  });
}
