// Where the reader is in each graph and table. It is kept apart from them, since they are made again and again.
import { signal } from '@preact/signals';
import type { Span } from '../kernel/track';

/** The search and selection that a view has last brought into sight. Coming back to it then moves nothing. */
export interface Sought {
  search: string;
  selected: number | null;
}

export const nothingSought = (): Sought => ({ search: '', selected: null });

export type GraphPlace = ReturnType<typeof createGraphPlace>;

export const createGraphPlace = () => ({
  /** Null for the whole graph. */
  zoom: signal<Span | null>(null),
  /** The first row in sight, with a fraction. */
  row: signal(0),
  sought: nothingSought(),
});

const createTablePlace = () => ({
  /** A column's label, after a minus if its usual order is reversed. Empty as the table opens. */
  sort: signal(''),
  /** The key of the row last chosen. */
  key: signal(-1),
  /** In CSS pixels. */
  top: signal(0),
  sought: nothingSought(),
});

/** Looks up the place in a tab's table. */
export function createTablePlaces() {
  const places = new Map<string, ReturnType<typeof createTablePlace>>();
  return (tab: string) => {
    const place = places.get(tab) ?? createTablePlace();
    places.set(tab, place);
    return place;
  };
}
