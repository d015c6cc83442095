// Where the reader is in each graph and table. It is kept apart from them, since they are made again and again.
import { type Signal, signal } from '@preact/signals';
import type { Span } from '../kernel/track';

/** A call in a graph, by its row and a time within it. */
export interface Pin {
  row: number;
  at: number;
}

/**
 * What a view keeps in sight: a call that the reader has picked, nothing if they have moved `away`, and
 * otherwise the selection.
 */
export type Aim = Pin | 'away' | null;

/** An aim lapses with the selection and search that it was taken under, even while its view is hidden. */
function createAim(sought: () => string) {
  const taken = signal({ under: '', aim: null as Aim });
  return {
    get value(): Aim {
      return taken.value.under === sought() ? taken.value.aim : null;
    },
    set value(aim) {
      if (aim !== taken.peek().aim || sought() !== taken.peek().under) taken.value = { under: sought(), aim };
    },
  };
}

/** Names what the reader is looking for. */
export const soughtBy = (selected: Signal<number | null>, search: Signal<string>) => () =>
  `${selected.value} ${search.value}`;

export type GraphPlace = ReturnType<typeof createGraphPlace>;

export const createGraphPlace = (sought: () => string) => ({
  /** Null for the whole graph. */
  zoom: signal<Span | null>(null),
  /** The first row in sight, with a fraction. */
  row: signal(0),
  aim: createAim(sought),
});

export type TablePlace = ReturnType<typeof createTablePlace>;

const createTablePlace = (sought: () => string) => ({
  /** A column's label, after a minus if its usual order is reversed. Empty as the table opens. */
  sort: signal(''),
  /** The key of the row last chosen. */
  key: signal(-1),
  /** In CSS pixels. */
  top: signal(0),
  /** By key, the rows of a tree that have been opened or closed. Each search starts afresh. */
  folds: signal({ search: '', chosen: new Map<number, boolean>() }),
  /** The search that `top` was reached under. */
  search: '',
  aim: createAim(sought),
});

/** Looks up the place in a tab's table. */
export function createTablePlaces(sought: () => string) {
  const places = new Map<string, TablePlace>();
  return (tab: string) => {
    const place = places.get(tab) ?? createTablePlace(sought);
    places.set(tab, place);
    return place;
  };
}
