// Columns for tables whose rows bring their figures with them.
import type { Column } from './Grid';

export function figureColumn<R>(
  label: string,
  value: (row: R) => number,
  format: (value: number) => string,
  kind = 'number',
): Column<R> {
  return { label, kind, cell: (row) => format(value(row)), sortValue: value, largestFirst: true };
}

export const MINOR = 'number minor';

export const holds = (text: string, search: string) => text.toLowerCase().includes(search.trim().toLowerCase());
