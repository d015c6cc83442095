// Routes and other labels: the one that narrows the page, and the rows of their tables.
import { batch } from '@preact/signals';
import { leavesOutStarved, splitBusy } from '../kernel/clocks';
import { timeLabels } from '../kernel/labels';
import type { Header, LabelKey } from '../payload/types';
import type { Report } from './report';
import type { Row } from './tables';

/** `index` is that of one of the key's values. */
export interface Label {
  of: LabelKey;
  index: number;
}

/** The key is the value's index. `busy` is in ticks. */
export interface LabelRow extends Row {
  name: string;
  busy: number;
  /** The share of this that `busy` is. It is not narrowed by the chosen label, so that the rows hold still. */
  whole: number;
  count: number | null;
  hottest: number | null;
}

export const valueName = ({ of, index }: Label): string => of.values[index] ?? '(none)';

/** As in `--label`, but that the samples without the key have no equals sign, since a value may be empty. */
export function labelText({ of: { key, values }, index }: Label): string {
  return values[index] === null ? key : `${key}=${values[index]}`;
}

export function findLabel({ labels = [] }: Header, text: string): Label | null {
  for (const of of labels) {
    const index = of.values.findIndex((_, index) => labelText({ of, index }) === text);
    if (index >= 0) return { of, index };
  }
  return null;
}

/** Whether a long task has the chosen label for most of its time. */
export function hasLabel({ labels }: Header['longTasks'][number], label: Label | null): boolean {
  if (!label) return true;
  const { key, values } = label.of;
  return (Object.hasOwn(labels, key) ? labels[key] : null) === values[label.index];
}

const holds = (name: string, search: string) => name.toLowerCase().includes(search.trim().toLowerCase());

/** Chooses a label, or all of them again if it is chosen already. */
export function toggleLabel({ label, search }: Report, { of, index }: Label): void {
  batch(() => {
    label.value = label.value?.of === of && label.value.index === index ? null : { of, index };
    // The search has found its value, and would go on to hide the value's functions.
    if (holds(valueName({ of, index }), search.value)) search.value = '';
  });
}

/** They follow the thread, the range and a label of another key. Only the whole profile has counts. */
export function labelRows(report: Report, of: LabelKey): LabelRow[] {
  const { header, tree, allThreads, labelled, thread, range, label, search, matches, isIdle, isBusy } = report;
  const isByOtherKey = !!label.value && label.value.of !== of;
  const isWhole = !isByOtherKey && range.value === null && (thread.value === null || allThreads.length === 1);
  const source = isByOtherKey ? labelled.value : allThreads;
  const threads = thread.value === null ? source : [source[thread.value]];
  const withoutStarved = leavesOutStarved(threads, splitBusy(threads, isBusy, range.value), header.starvedRule);
  const selfOf = timeLabels(tree, threads, of, range.value, withoutStarved);
  const rows = of.values.map((_, key) => {
    let [busy, most, hottest] = [0, 0, null as number | null];
    for (const [fn, self] of selfOf.get(key) ?? []) {
      if (isIdle(fn)) continue;
      busy += self;
      if (self > most) [most, hottest] = [self, fn];
    }
    return { key, fn: -1, name: valueName({ of, index: key }), busy, count: isWhole ? of.counts[key] : null, hottest };
  });
  const whole = rows.reduce((sum, { busy }) => sum + busy, 0);
  return rows
    .filter(({ key, busy }) => isWhole || busy > 0 || (label.value?.of === of && label.value.index === key))
    .filter(({ name, hottest }) => holds(name, search.value) || matches.value?.[hottest ?? 0])
    .map((row) => ({ ...row, whole }));
}

/** The name of the tab that lists a key. */
export const labelTab = ({ key }: LabelKey): string => `by-${key}`;

/** The key that the timeline has bands for: that of the table in view, or of the chosen label, or the route. */
export function bandedKey({ header: { labels = [] }, tab, label }: Report): LabelKey | undefined {
  const inView = labels.find((of) => labelTab(of) === tab.value);
  return inView ?? label.value?.of ?? labels.find(({ key }) => key === 'route') ?? labels[0];
}
