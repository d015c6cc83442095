import { computed, signal } from '@preact/signals';
import type { Figures } from './report';

export type SortKey = 'self' | 'total' | 'name' | 'package' | 'file';

const compareText = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0);

export function createTable({ header, functions, isIdle }: Figures) {
  const sort = signal<{ key: SortKey; descending: boolean }>({ key: 'self', descending: true });

  function ascending(key: SortKey): (a: number, b: number) => number {
    if (key === 'self' || key === 'total') {
      const values = functions.value[key];
      return (a, b) => values[a] - values[b];
    }
    const { name, file, line, package: packageOf } = header.functions;
    const textOf = {
      name: (id: number) => name[id],
      package: (id: number) => header.packages[packageOf[id]],
      file: (id: number) => header.files[file[id]] ?? '',
    }[key];
    const texts = name.map((_, id) => textOf(id).toLowerCase());
    return (a, b) => compareText(texts[a], texts[b]) || (key === 'file' ? line[a] - line[b] : 0);
  }

  /** The ids of the functions that were busy, in the order shown. */
  const rows = computed(() => {
    const { self, total } = functions.value;
    const compare = ascending(sort.value.key);
    const sign = sort.value.descending ? -1 : 1;
    return [...total.keys()]
      .filter((id) => total[id] > 0 && !isIdle(id))
      .sort((a, b) => sign * compare(a, b) || self[b] - self[a] || total[b] - total[a]);
  });

  /** Numbers start largest first and text from A; asking again turns the order round. */
  function sortBy(key: SortKey): void {
    const descending = sort.value.key === key ? !sort.value.descending : key === 'self' || key === 'total';
    sort.value = { key, descending };
  }

  return { sort, rows, sortBy };
}
