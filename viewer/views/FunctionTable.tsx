import { untracked, useSignalEffect } from '@preact/signals';
import type { Report } from '../state/report';
import type { SortKey } from '../state/table';
import { baseStart, formatShare, formatTicks, locationOf, plural } from './format';
import { functionSwatch } from './palette';
import { useScroller } from './viewport';

/** These two match table.css. */
const ROW_HEIGHT = 26;
const HEAD_HEIGHT = 32;

const COLUMNS: [SortKey, string][] = [
  ['self', 'Self'],
  ['total', 'Total'],
  ['name', 'Function'],
  ['package', 'Package'],
  ['file', 'Location'],
];

function Amount({ report, ticks }: { report: Report; ticks: number }) {
  const { busy } = report.totals.value;
  return (
    <td class="amount">
      <span>{formatTicks(report.header, ticks)}</span>
      <small>{formatShare(ticks, busy)}</small>
      <i class="meter">
        <i style={{ width: `${(100 * ticks) / busy}%` }} />
      </i>
    </td>
  );
}

function Row({ report, id, index }: { report: Report; id: number; index: number }) {
  const { header, selected } = report;
  const { name, deoptReason, package: packageOf } = header.functions;
  const location = locationOf(header, id);
  const toggle = () => {
    selected.value = selected.value === id ? null : id;
  };
  return (
    <tr aria-rowindex={index + 2} aria-selected={selected.value === id} onClick={toggle}>
      <Amount report={report} ticks={report.functions.value.self[id]} />
      <Amount report={report} ticks={report.functions.value.total[id]} />
      <td class="name">
        <i class="swatch" style={{ background: functionSwatch(header, id) }} />
        <span title={name[id]}>{name[id]}</span>
        {deoptReason[id] && <mark title={deoptReason[id]}>deopt</mark>}
      </td>
      <td class="package">
        <span>{header.packages[packageOf[id]]}</span>
      </td>
      <td class="location" title={header.files[header.functions.file[id]]}>
        <span>{location.slice(0, baseStart(location))}</span>
        <span>{location.slice(baseStart(location))}</span>
      </td>
    </tr>
  );
}

export function FunctionTable({ report }: { report: Report }) {
  const { table, selected } = report;
  const scroller = useScroller(() => HEAD_HEIGHT + table.rows.value.length * ROW_HEIGHT);
  const rows = table.rows.value;
  const offset = scroller.offset();
  const first = Math.floor(offset / ROW_HEIGHT);
  const visibleCount = Math.ceil(scroller.size.value.height / ROW_HEIGHT);

  // Brings into view a function chosen by keyboard or in the flame graph.
  useSignalEffect(() => {
    const id = selected.value;
    untracked(() => {
      const top = table.rows.value.indexOf(id ?? -1) * ROW_HEIGHT;
      const lowest = top + ROW_HEIGHT + HEAD_HEIGHT - scroller.size.value.height;
      if (top >= 0) scroller.scrollTo(Math.max(lowest, Math.min(scroller.offset(), top)));
    });
  });

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const index = selected.value === null ? first : rows.indexOf(selected.value) + step;
    selected.value = rows[index] ?? selected.value;
  }

  function sortBy(key: SortKey) {
    table.sortBy(key);
    scroller.scrollTo(0);
  }

  const { key: sortKey, descending } = table.sort.value;
  return (
    <section class="panel functions" aria-label="Functions">
      <div class="scroller" ref={scroller.element} onScroll={scroller.onScroll}>
        <div style={{ height: `${scroller.spacerHeight()}px`, minHeight: '100%' }}>
          <table
            aria-rowcount={rows.length + 1}
            // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys walk its rows
            tabIndex={0}
            onKeyDown={onKeyDown}
            style={{ height: `${scroller.size.value.height}px` }}
          >
            <thead>
              <tr>
                {COLUMNS.map(([key, label]) => (
                  <th key={key} aria-sort={key !== sortKey ? undefined : descending ? 'descending' : 'ascending'}>
                    <button type="button" onClick={() => sortBy(key)}>
                      {label}
                    </button>
                    {key === 'file' && <small>{plural(rows.length, 'function')}</small>}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody style={{ marginTop: `${first * ROW_HEIGHT - offset}px` }}>
              {rows.slice(first, first + visibleCount).map((id, i) => (
                <Row key={id} report={report} id={id} index={first + i} />
              ))}
            </tbody>
          </table>
        </div>
      </div>
    </section>
  );
}
