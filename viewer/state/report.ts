import { computed, signal } from '@preact/signals';
import { deepestStack, timeGroups, timeNodes } from '../kernel/timings';
import type { Span } from '../kernel/track';
import { indexTree } from '../kernel/tree';
import type { Payload } from '../payload/types';
import { createFlame } from './flame';
import { createTable } from './table';

export type Figures = ReturnType<typeof createFigures>;
export type Report = ReturnType<typeof createReport>;

const sum = (values: Float64Array) => values.reduce((total, value) => total + value, 0);

/** What the reader has narrowed the profile to, and the figures that follow. Each is computed when first shown. */
function createFigures({ header, parent, fn, threads: allThreads }: Payload) {
  const tree = indexTree(parent, fn);
  /** An index, or null for all threads. */
  const thread = signal<number | null>(null);
  const threads = computed(() => (thread.value === null ? allThreads : [allThreads[thread.value]]));
  /** In ticks, or null for the whole profile. */
  const range = signal<Span | null>(null);
  const nodes = computed(() => timeNodes(tree, threads.value, range.value ?? undefined));
  const functions = computed(() => timeGroups(tree, nodes.value, header.functions.name.length));
  const categories = computed(() => timeGroups(tree, nodes.value, header.categories.length, header.functions.category));
  const depth = computed(() => deepestStack(tree, nodes.value));

  const totals = computed(() => {
    const { self, samples } = categories.value;
    const selfOf = (category: string) => self[header.categories.indexOf(category)] ?? 0;
    const total = sum(self);
    return { total, busy: total - selfOf('idle'), idle: selfOf('idle'), gc: selfOf('gc'), samples: sum(samples) };
  });

  const idle = header.categories.indexOf('idle');
  const isIdle = (id: number) => header.functions.category[id] === idle;

  const search = signal('');
  /** By function: 1 where its name or file holds the search, in any case. Null without a search. */
  const matches = computed(() => {
    const wanted = search.value.trim().toLowerCase();
    if (!wanted) return null;
    const holds = (text: string) => text.toLowerCase().includes(wanted);
    const inFile = header.files.map(holds);
    const { name, file } = header.functions;
    return Uint8Array.from(name, (text, id) => Number(id > 0 && (inFile[file[id]] || holds(text))));
  });

  const choices = { thread, range, search };
  return {
    header,
    tree,
    allThreads,
    ...choices,
    threads,
    matches,
    nodes,
    functions,
    categories,
    depth,
    totals,
    isIdle,
  };
}

/** All the page's state. Views read and write these signals, and keep only pointer and scroll positions. */
export function createReport(payload: Payload) {
  const figures = createFigures(payload);
  return {
    ...figures,
    /** The function that every view highlights. */
    selected: signal<number | null>(null),
    /** The table shown, or '' for the first. */
    tab: signal(''),
    flame: createFlame(figures),
    table: createTable(figures),
  };
}
