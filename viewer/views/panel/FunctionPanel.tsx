import { useMemo, useRef, useState } from 'preact/hooks';
import { type Branch, branchOf, calleesOf, callersOf, topLevelOf } from '../../kernel/bottom-up';
import type { Report } from '../../state/report';
import { formatInterval, formatSigned, relativeChange } from '../changes';
import { onSecondClick } from '../clicks';
import { formatCount, formatShare, formatTicks, formatUnits, labelOf, locationOf, nameOf, plural } from '../format';
import { functionSwatch } from '../palette';
import { FunctionName } from '../tables/cells';
import { Activity } from './Activity';
import { Listing } from './Listing';
import { Optimisation } from './Optimisation';

const FIRST_SHOWN = 5;
const MORE_SHOWN = 100;

interface NeighboursProps {
  report: Report;
  title: string;
  branches: Branch[];
  /** The selected function's total, which fills a bar. */
  whole: number;
  /** The part of it with no caller. */
  topLevel?: number;
  note?: string | false;
  select: (id: number) => void;
}

function Neighbours({ report, title, branches, whole, topLevel = 0, note, select }: NeighboursProps) {
  const [limit, setLimit] = useState(FIRST_SHOWN);
  const { header } = report;
  if (!report.hasStacks) return null;
  const shown = branches.slice(0, limit);
  const labels = shown.map(({ fn }) => labelOf(header, fn));
  const barOf = (ticks: number) => ({ '--share': `${(100 * ticks) / whole}%` });
  const amountOf = (ticks: number) => (
    <>
      <b>{formatTicks(header, ticks)}</b>
      <small>{formatShare(ticks, report.totals.value.counted)}</small>
    </>
  );
  const showMore = ({ currentTarget }: Event) => {
    // The button moves far down or goes, so the focus stays where the new rows start.
    const rows = (currentTarget as Element).parentElement?.querySelectorAll<HTMLElement>('li button');
    rows?.[rows.length - 1].focus();
    onSecondClick();
    setLimit(limit + MORE_SHOWN);
  };
  return (
    <section aria-label={title}>
      <h3>
        {title} <small>{branches.length > 0 ? formatCount(branches.length) : 'none'}</small>
      </h3>
      <ul class="neighbours">
        {topLevel > 0 && (
          <li>
            <p style={barOf(topLevel)} title="With no caller on the stack">
              <FunctionName header={header} id={0} />
              {amountOf(topLevel)}
            </p>
          </li>
        )}
        {shown.map(({ fn, total }) => (
          <li key={fn}>
            <button type="button" style={barOf(total)} onClick={() => select(fn)}>
              <FunctionName header={header} id={fn} among={labels} />
              {amountOf(total)}
            </button>
          </li>
        ))}
      </ul>
      {note && <small>{note}</small>}
      {branches.length > limit && (
        <button type="button" class="show-more" onClick={showMore}>
          Show {Math.min(branches.length - limit, MORE_SHOWN)} more
        </button>
      )}
    </section>
  );
}

function ChangeOf({ report: { header }, id }: { report: Report; id: number }) {
  const change = header.comparison?.functions[header.comparison.changeOf[id]];
  if (!change) return null;
  return (
    <section aria-label="Change">
      <h3>
        Change in self per run <span data-verdict={change.verdict}>{change.verdict}</span>
      </h3>
      <p>
        {formatUnits(header, change.base)} → {formatUnits(header, change.head)},{' '}
        <b data-verdict={change.verdict}>{formatSigned(header, change.delta)}</b> ({relativeChange(change)})
      </p>
      <small>95% interval: {formatInterval(header, change)}</small>
    </section>
  );
}

function Details({ report, id, select }: { report: Report; id: number; select: (id: number) => void }) {
  const { header, tree } = report;
  const nodes = report.nodes.value;
  const { calls, callers, callees } = useMemo(() => {
    const calls = branchOf(tree, nodes, id);
    return { calls, callers: callersOf(tree, calls), callees: calleesOf(tree, nodes, calls) };
  }, [nodes, id]);
  const topLevel = topLevelOf(tree, calls).total;
  const innerSelf = report.functions.value.self[id] - calls.nodes.reduce((sum, node) => sum + nodes.self[node], 0);
  const recursion =
    innerSelf > calls.total * 1e-9 &&
    `It is recursive: ${formatTicks(header, innerSelf)} of its self time lies within these callees, and counts once in its total.`;
  const deoptReason = header.functions.deoptReason[id];
  const figure = (label: string, ticks: number) => (
    <div>
      <dt>
        <i class="swatch" />
        {label}
      </dt>
      <dd>
        <b>{formatTicks(header, ticks)}</b>{' '}
        {!report.isIdle(id) && <small>{formatShare(ticks, report.totals.value.counted)}</small>}
      </dd>
    </div>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by key
    <div class="function-details" tabIndex={0}>
      <dl>
        {figure('Self', report.functions.value.self[id])}
        {report.hasStacks && figure('Total', report.functions.value.total[id])}
      </dl>
      {header.comparison && (
        <p>
          <small>The mean of {plural(header.comparison.headRuns, 'run')} of the head</small>
        </p>
      )}
      {report.axis && <Activity report={report} calls={calls} />}
      {deoptReason && <p class="deopt-reason">Deoptimised: {deoptReason}</p>}
      <Optimisation report={report} id={id} />
      <ChangeOf report={report} id={id} />
      <Neighbours
        report={report}
        title="Callers"
        branches={callers}
        whole={calls.total}
        topLevel={report.isIdle(id) ? 0 : topLevel}
        select={select}
      />
      <Neighbours
        report={report}
        title="Callees"
        branches={callees}
        whole={calls.total}
        note={recursion}
        select={select}
      />
      <Listing report={report} id={id} />
    </div>
  );
}

export function FunctionPanel({ report }: { report: Report }) {
  const panel = useRef<HTMLElement>(null);
  const { header, selected } = report;
  const id = selected.value;
  if (id === null) return null;
  const { file, package: packageOf } = header.functions;
  const select = (next: number | null) => {
    // The button that has the focus is about to go.
    panel.current?.focus();
    onSecondClick();
    selected.value = next;
  };
  return (
    <aside class="panel function-panel" aria-label="Selected function" tabIndex={-1} ref={panel}>
      <div class="function-head">
        <h2>
          <i class="swatch" style={{ background: functionSwatch(header, id) }} />
          {nameOf(header, id)}
        </h2>
        <button type="button" aria-label="Close" title="Close (Esc)" onClick={() => select(null)}>
          ×
        </button>
        <small title={header.files[file[id]]}>
          {[locationOf(header, id), header.packages[packageOf[id]]].filter(Boolean).join(' · ')}
        </small>
      </div>
      <Details key={id} report={report} id={id} select={select} />
    </aside>
  );
}
