import { computed, signal } from '@preact/signals';
import { leavesOutStarved, splitBusy } from '../kernel/clocks';
import { keepLabelled, valueIn } from '../kernel/labels';
import { timeGroups, timeNodes } from '../kernel/timings';
import type { Span } from '../kernel/track';
import { indexTree } from '../kernel/tree';
import type { Header, Payload, Thread } from '../payload/types';
import { createFlame } from './flame';
import type { Label } from './labels';
import { createTablePlaces, soughtBy } from './places';
import { createSearch } from './search';

export type Figures = ReturnType<typeof createFigures>;
export type Report = ReturnType<typeof createReport>;

const sum = (values: Float64Array) => values.reduce((total, value) => total + value, 0);

/** The stretch of time that ranges are cut from. It is null for a comparison, and if no thread has a timeline. */
function axisOf(header: Header, threads: Thread[]): Span | null {
  if (header.comparison) return null;
  const sampled = threads.filter(({ nodes, timeline }) => timeline && nodes.length > 0);
  const from = sampled.reduce((first, { times }) => Math.min(first, times[0]), Infinity);
  const to = sampled.reduce((last, { times }) => Math.max(last, times[times.length - 1]), 0);
  return from < to ? { from, to } : null;
}

/** What the reader has narrowed the profile to, and the figures that follow. Each is computed when first shown. */
function createFigures({ header, parent, fn, threads: allThreads, timed = [] }: Payload) {
  const tree = indexTree(parent, fn);
  /** An index, or null for all threads. */
  const thread = signal<number | null>(null);
  const label = signal<Label | null>(null);
  /** Every thread, with only the samples of the chosen label. */
  const labelled = computed(() => {
    const chosen = label.value;
    if (!chosen) return allThreads;
    return allThreads.map((samples) => keepLabelled(samples, (set) => valueIn(chosen.of, set) === chosen.index));
  });
  const threads = computed(() => (thread.value === null ? labelled.value : [labelled.value[thread.value]]));
  /** In ticks, or null for the whole profile. */
  const range = signal<Span | null>(null);
  const isNarrowed = computed(() => !!range.value || !!label.value || threads.value.length < allThreads.length);

  const idle = header.categories.indexOf('idle');
  const isIdle = (id: number) => header.functions.category[id] === idle;
  const isBusy = (node: number) => node !== 0 && !isIdle(fn[node]);
  const split = computed(() => splitBusy(threads.value, isBusy, range.value));
  const withoutStarved = computed(() => leavesOutStarved(threads.value, split.value, header.starvedRule));

  const nodes = computed(() => timeNodes(tree, threads.value, range.value ?? undefined, withoutStarved.value));
  const functions = computed(() => timeGroups(tree, nodes.value, header.functions.name.length));
  const categories = computed(() => timeGroups(tree, nodes.value, header.categories.length, header.functions.category));

  /** Time on the wall, but for `counted`: the busy time that the figures of code add up to, and are shares of. */
  const totals = computed(() => {
    const { self, samples } = categories.value;
    const gc = header.categories.indexOf('gc');
    const isGc = (node: number) => header.functions.category[fn[node]] === gc;
    const [starved, starvedInGc] = withoutStarved.value
      ? [split.value.starved, splitBusy(threads.value, isGc, range.value).starved]
      : [0, 0];
    const counted = sum(self) - self[idle];
    const busy = counted + starved;
    return {
      total: busy + self[idle],
      busy,
      counted,
      idle: self[idle],
      gc: self[gc] + starvedInGc,
      samples: sum(samples),
    };
  });

  const search = signal('');
  const find = createSearch(header, tree);
  /** By function: 1 for a match. Null without a search. */
  const matches = computed(() => find(search.value));

  /** Time under any match, and in the matches' own code. A stack counts once, however many it holds. */
  const matched = computed(() => {
    if (!matches.value) return null;
    const groupOf = Array.from(matches.value, (match, id) => (match && !isIdle(id) ? 0 : -1));
    const { self, total } = timeGroups(tree, nodes.value, 1, groupOf);
    const count = groupOf.filter((group, id) => group === 0 && functions.value.total[id] > 0).length;
    return { self: self[0], total: total[0], count };
  });

  /** The function with the most self time, among the categories that the addon prefers. */
  const hottest = computed(() => {
    const { self } = functions.value;
    for (const among of header.hottestAmong) {
      let best = 0;
      for (let id = 1; id < self.length; id++) {
        if (self[id] > self[best] && among.includes(header.functions.category[id])) best = id;
      }
      if (best > 0) return best;
    }
    return null;
  });

  const warnings = computed(() =>
    thread.value === null ? header.warnings : [...header.threads[thread.value].warnings, ...header.sharedWarnings],
  );

  const choices = { thread, label, range, search };
  return {
    header,
    tree,
    allThreads,
    ...choices,
    labelled,
    threads,
    isNarrowed,
    matches,
    nodes,
    functions,
    categories,
    matched,
    hottest,
    warnings,
    axis: axisOf(header, [...allThreads, ...timed]),
    totals,
    split,
    withoutStarved,
    isIdle,
    isBusy,
    /** Steps are counted by function, so nothing is known of callers. */
    hasStacks: header.metric !== 'steps',
  };
}

/** All the page's state. Views read and write these signals, and keep little but the pointer's position. */
export function createReport(payload: Payload) {
  const figures = createFigures(payload);
  /** The function that every view highlights. */
  const selected = signal<number | null>(null);
  return {
    ...figures,
    selected,
    /** The table shown, or '' for the first. */
    tab: signal(''),
    /** Whether the lanes are in order of busy time, and not of the threads. */
    busiestFirst: signal(false),
    tablePlace: createTablePlaces(soughtBy(selected, figures.search)),
    flame: createFlame(figures, selected),
  };
}
