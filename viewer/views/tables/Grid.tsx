// A sortable list or tree that draws only its visible rows and is walked by keyboard.
import { batch, type ReadonlySignal, untracked, useComputed, useSignalEffect } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import type { Report } from '../../state/report';
import { type Row, sorted } from '../../state/tables';
import { onSecondClick } from '../clicks';
import { emptyTableReason } from '../empty';
import { plural } from '../format';
import { useScroller } from '../viewport';
import { useSelection } from './follow';

/** These two match tables.css. */
const ROW_HEIGHT = 24;
const HEAD_HEIGHT = 26;
/** Beyond this many levels the visible rows move left together, so that names keep their room. */
const MOST_INDENTS = 10;

export interface Column<R> {
  label: string;
  /** The class of its cells, which tables.css gives a width. */
  kind: string;
  cell: (row: R) => ComponentChildren;
  sortValue: (row: R) => number | string;
  largestFirst?: boolean;
}

/** Read once: give each grid its own key. */
interface Props<R> {
  report: Report;
  label: string;
  columns: Column<R>[];
  /** The label of the column that it is first sorted by. */
  sortedBy: string;
  rows: (sort: (rows: R[]) => R[]) => R[];
  /** For a click or Enter, where rows are not functions. */
  enter?: (row: R) => void;
  /** The key of the row that was entered, where that stays in view. It stays marked while the keys move on. */
  entered?: ReadonlySignal<number | null>;
  /** Makes it a tree. */
  fold?: (key: number, open: boolean) => void;
  /** Opens the way to a function, and returns the key of its row. */
  openTo?: (fn: number) => number | undefined;
  /** Opens the heaviest path below the last of a chain of keys from the top, and returns the key at its end. */
  openHeaviest?: (chain: number[]) => number | undefined;
}

export function Grid<R extends Row>(props: Props<R>) {
  const { report, label, columns, sortedBy, rows: makeRows, enter, entered, fold, openTo, openHeaviest } = props;
  const { selected } = report;
  const kept = useMemo(() => report.tablePlace(report.tab.peek()), []);
  const sort = useComputed(() => {
    const indexOf = (wanted: string) => columns.findIndex((column) => column.label === wanted);
    const named = indexOf(kept.sort.value.replace(/^-/, ''));
    const by = named < 0 ? indexOf(sortedBy) : named;
    return { by, descending: !!columns[by].largestFirst !== kept.sort.value.startsWith('-') };
  });
  const allRows = useComputed(() => {
    const { by, descending } = sort.value;
    return makeRows((rows) => sorted(rows, columns[by].sortValue, descending));
  });
  const chosenKey = kept.key;
  /** The row last chosen here, unless another function has been selected since. */
  const cursor = useComputed(() => {
    const [rows, key, fn] = [allRows.value, chosenKey.value, selected.value];
    const index = rows.findIndex((row) => row.key === key);
    if (fn === null || enter || rows[index]?.fn === fn) return index;
    return rows.findIndex((row) => row.fn === fn);
  });
  const scroller = useScroller(() => HEAD_HEIGHT + allRows.value.length * ROW_HEIGHT, kept.top);

  function reveal(index: number) {
    const top = index * ROW_HEIGHT;
    const lowest = top + ROW_HEIGHT + HEAD_HEIGHT - scroller.size.value.height;
    if (index >= 0) scroller.scrollTo(Math.max(lowest, Math.min(scroller.offset(), top)));
  }
  const select = useSelection(report, kept, {
    room: () => scroller.size.value.height,
    isInSight() {
      const top = cursor.value * ROW_HEIGHT - scroller.offset();
      return cursor.value < 0 || enter ? null : top > -ROW_HEIGHT && top < scroller.size.value.height - HEAD_HEIGHT;
    },
    reveal(fn) {
      if (enter) return;
      if (openTo && allRows.value.find((row) => row.key === chosenKey.value)?.fn !== fn)
        chosenKey.value = openTo(fn) ?? -1;
      reveal(cursor.value);
    },
  });

  useSignalEffect(() => {
    if (!entered || (entered.value ?? -1) === chosenKey.peek()) return;
    chosenKey.value = entered.value ?? -1;
    untracked(() => reveal(cursor.value));
  });

  function choose(row: R) {
    batch(() => {
      chosenKey.value = row.key;
      if (!enter) select(row.fn <= 0 ? null : row.fn);
    });
  }

  function moveTo(index: number) {
    choose(allRows.value[Math.max(0, Math.min(index, allRows.value.length - 1))]);
    reveal(cursor.value);
  }

  /** A click never scrolls, since that would put another row under the pointer. */
  function onRowClick(row: R) {
    choose(row);
    enter?.(row);
    onSecondClick(() => row.place?.open !== undefined && fold?.(row.key, !row.place.open));
  }

  // The key works wherever the focus is, since only one table is shown.
  useLayoutEffect(() => {
    const listener = ({ key, target }: KeyboardEvent) => {
      if (key !== '*' || !openHeaviest || allRows.value.length === 0) return;
      if ((target as Element).closest('input, select, dialog')) return;
      const chain: number[] = [];
      for (const { key, place } of allRows.value.slice(0, cursor.value + 1))
        chain.splice((place?.level ?? 1) - 1, Infinity, key);
      const last = openHeaviest(chain);
      moveTo(allRows.value.findIndex((row) => row.key === last));
      scroller.element.current?.querySelector('table')?.focus({ preventScroll: true });
    };
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);

  function onKeyDown(event: KeyboardEvent) {
    const [rows, at] = [allRows.value, cursor.value];
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey || !rows.length) return;
    const page = Math.max(1, Math.floor((scroller.size.value.height - HEAD_HEIGHT) / ROW_HEIGHT) - 1);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page }[event.key];
    const place = rows[at]?.place;
    if (step) moveTo(at < 0 ? Math.ceil(scroller.offset() / ROW_HEIGHT) : at + step);
    else if (event.key === 'Home') moveTo(0);
    else if (event.key === 'End') moveTo(rows.length);
    else if (event.key === 'Enter' && at >= 0) enter ? enter(rows[at]) : moveTo(at);
    else if (event.key === 'ArrowRight' && fold) {
      if (!place || place.open) moveTo(at + 1);
      else if (place.open === false) fold(rows[at].key, true);
    } else if (event.key === 'ArrowLeft' && fold) {
      if (place?.open) fold(rows[at].key, false);
      else if (place?.parentKey) moveTo(rows.findIndex((row) => row.key === place.parentKey));
    } else return;
    // The same keys pan the flame graph.
    event.preventDefault();
    event.stopPropagation();
  }

  function sortBy(by: number) {
    const { label, largestFirst } = columns[by];
    const reverses = sort.value.by === by && sort.value.descending === !!largestFirst;
    kept.sort.value = reverses ? `-${label}` : label === sortedBy ? '' : label;
    scroller.scrollTo(0);
  }

  const rows = allRows.value;
  const offset = scroller.offset();
  const top = Math.floor(offset / ROW_HEIGHT);
  const visible = rows.slice(top, top + Math.ceil(scroller.size.value.height / ROW_HEIGHT));
  const levels = visible.map((row) => row.place?.level ?? 0);
  const hiddenLevels = Math.max(0, Math.max(...levels) - MOST_INDENTS);
  const cursorTop = cursor.value * ROW_HEIGHT - offset;
  /** Otherwise the head has the focus ring. */
  const isCursorInSight = cursorTop > -1 && cursorTop + ROW_HEIGHT + HEAD_HEIGHT < scroller.size.value.height + 1;
  const matches = fold && report.matches.value;

  const isCursor = ({ fn }: R, index: number) => index === cursor.value && (fn <= 0 || fn === selected.value);

  function twisty({ key, place }: R) {
    if (!place) return null;
    const toggle = (event: Event) => {
      event.stopPropagation();
      onSecondClick();
      if (place.open !== undefined) fold?.(key, !place.open);
    };
    return (
      <>
        {hiddenLevels > 0 && <small class="level">{place.level}</small>}
        <i
          class="twisty"
          aria-hidden="true"
          style={{ marginLeft: `calc(${Math.max(0, place.level - 1 - hiddenLevels)} * var(--indent, 12px))` }}
          onClick={toggle}
        />
      </>
    );
  }

  return (
    <div class="scroller" ref={scroller.element} onScroll={scroller.onScroll}>
      <div style={{ height: `${scroller.spacerHeight()}px`, minHeight: '100%' }}>
        {/* biome-ignore lint/a11y/useAriaPropsSupportedByRole: both of its roles support them */}
        <table
          role={fold ? 'treegrid' : 'grid'}
          aria-label={label}
          aria-rowcount={rows.length + 1}
          aria-activedescendant={visible[cursor.value - top] && `row-${cursor.value}`}
          tabIndex={0}
          onKeyDown={onKeyDown}
          style={{ height: `${scroller.size.value.height}px` }}
        >
          <thead class={isCursorInSight ? undefined : 'ringed'}>
            <tr aria-rowindex={1}>
              {columns.map((column, by) => (
                <th
                  key={column.label}
                  class={column.kind}
                  aria-sort={by !== sort.value.by ? undefined : sort.value.descending ? 'descending' : 'ascending'}
                >
                  <button type="button" onClick={() => sortBy(by)}>
                    {column.label}
                  </button>
                  {column.kind === 'name' && !fold && <small>{plural(rows.length, 'row')}</small>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody style={{ marginTop: `${top * ROW_HEIGHT - offset}px` }}>
            {visible.map((row, i) => (
              <tr
                key={row.key}
                id={`row-${top + i}`}
                class={matches && row.fn >= 0 && !matches[row.fn] ? 'unmatched' : undefined}
                data-cursor={isCursor(row, top + i) || undefined}
                aria-rowindex={top + i + 2}
                aria-selected={entered ? row.key === entered.value : isCursor(row, top + i)}
                aria-level={row.place?.level}
                aria-posinset={row.place?.position}
                aria-setsize={row.place?.siblings}
                aria-expanded={row.place?.open}
                onClick={() => onRowClick(row)}
              >
                {columns.map(({ label, kind, cell }) => (
                  <td key={label} class={kind}>
                    {kind === 'name' && twisty(row)}
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
          {rows.length === 0 && <caption>{emptyTableReason(report)}</caption>}
        </table>
      </div>
    </div>
  );
}
