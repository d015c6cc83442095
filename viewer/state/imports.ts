// The tree of imports, as the list of its open rows.
import { computed, signal } from '@preact/signals';
import type { Import } from '../payload/types';
import type { Report } from './report';
import { heaviest, type Place, type Row } from './tables';

/** The key is the module's index and 1, since 0 stands for the top level. */
export type ImportRow = Row & Import;

/** It starts open where a module holds more than this share of all loading. */
const OPEN_SHARE = 0.2;
/** Below the top level, a module that loads more stays closed, since its rows would hide its siblings. */
const MOST_OPENED = 12;

export const loadingTime = (modules: Import[]): number =>
  modules.reduce((sum, { parent, total }) => (parent === null ? sum + total : sum), 0);

/** `textOf` gives what the page shows of a module, which is what a search looks in. */
export function createImportTree({ search }: Report, modules: Import[], textOf: (module: Import) => string) {
  const all = modules.map((module, index): ImportRow => ({ ...module, key: index + 1, fn: -1 }));
  const parentKeyOf = ({ parent }: Import) => (parent ?? -1) + 1;
  const whole = loadingTime(modules);

  /** A search keeps the chains that lead to its matches, opened, and what the matches load. It starts afresh. */
  const tree = computed(() => {
    const wanted = search.value.trim().toLowerCase();
    const isUnder = new Uint8Array(all.length + 1);
    const isAbove = new Uint8Array(all.length + 1);
    const isMatch = (row: Import) => textOf(row).toLowerCase().includes(wanted);
    for (const row of all) isUnder[row.key] = isUnder[parentKeyOf(row)] || Number(isMatch(row));
    for (const row of all.toReversed()) if (isAbove[row.key] || isUnder[row.key]) isAbove[parentKeyOf(row)] = 1;
    const children = Array.from(isUnder, (): ImportRow[] => []);
    for (const row of all) if (isAbove[row.key] || isUnder[row.key]) children[parentKeyOf(row)].push(row);
    const startsOpen = ({ key, total, parent }: ImportRow) =>
      wanted ? !isUnder[key] : total > whole * OPEN_SHARE && (parent === null || children[key].length <= MOST_OPENED);
    return { children, startsOpen, chosen: signal(new Map<number, boolean>()) };
  });

  function rows(sort: (siblings: ImportRow[]) => ImportRow[]): ImportRow[] {
    const { children, startsOpen, chosen } = tree.value;
    const shown: ImportRow[] = [];
    const below = (parentKey: number, level: number) =>
      sort(children[parentKey]).map((row, index, { length: siblings }): ImportRow & { place: Place } => {
        const open = children[row.key].length > 0 ? (chosen.value.get(row.key) ?? startsOpen(row)) : undefined;
        return { ...row, place: { level, position: index + 1, siblings, parentKey, open } };
      });
    const pending = below(0, 1).reverse();
    for (let row = pending.pop(); row; row = pending.pop()) {
      shown.push(row);
      if (row.place.open) for (const child of below(row.key, row.place.level + 1).reverse()) pending.push(child);
    }
    return shown;
  }

  function fold(key: number, open: boolean): void {
    const { chosen } = tree.value;
    chosen.value = new Map(chosen.value).set(key, open);
  }

  function openHeaviest(chain: number[]): number {
    const { children, chosen } = tree.value;
    const opened = new Map(chosen.value);
    let key = chain.at(-1) ?? 0;
    for (let row = heaviest(children[key]); row; row = heaviest(children[key])) {
      opened.set(key, true);
      key = row.key;
    }
    chosen.value = opened;
    return key;
  }

  return { rows, fold, openHeaviest };
}
