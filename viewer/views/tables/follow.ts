// Keeps a table on the selected function. Only the reader's own scroll, sort or fold can take that out of sight.
import { untracked, useSignalEffect } from '@preact/signals';
import { useRef } from 'preact/hooks';
import type { TablePlace } from '../../state/places';
import type { Report } from '../../state/report';

interface Followed {
  /** Its height, which is 0 until it is measured. */
  room: () => number;
  /** Whether the selection is in sight, or null if it has no row. */
  isInSight: () => boolean | null;
  reveal: (fn: number) => void;
}

/** Returns the function with which the table itself selects, which moves nothing. */
export function useSelection(report: Report, place: TablePlace, table: Followed): (fn: number | null) => void {
  const { selected, search, flame, nodes } = report;
  const last = useRef<unknown[]>([]);
  const wasInSight = useRef<boolean | null>(null);
  useSignalEffect(() => {
    const [fn, isInSight] = [selected.value, table.isInSight()];
    const causes = [fn, search.value, flame.arrivals.value, nodes.value, table.room()];
    if (!table.room()) return;
    const isReadersMove = causes.every((cause, at) => cause === last.current[at]);
    const hadRow = wasInSight.current;
    wasInSight.current = isInSight;
    last.current = causes;
    untracked(() => {
      if (place.search !== search.value) place.top.value = 0;
      place.search = search.value;
      if (fn === null) return;
      if (!isReadersMove && place.aim.value !== 'away') table.reveal(fn);
      // A row that has gone with no other cause has been folded away.
      else if (isReadersMove && (isInSight ?? hadRow) !== null) place.aim.value = isInSight ? null : 'away';
    });
  });
  return (fn) => {
    last.current[0] = fn;
    selected.value = fn;
  };
}
