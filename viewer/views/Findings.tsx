import { sampledTicks, timeGroups } from '../kernel/timings';
import type { Comparison } from '../payload/types';
import { type Choices, linkTo } from '../state/address';
import type { Report } from '../state/report';
import { formatInterval } from './changes';
import { baseStart, formatShare, formatTicks, formatUnits, labelOf, locationOf, plural, shortened } from './format';
import { kindOfTask, spanOfTask } from './timeline/spans';

interface Finding {
  /** The words before the subject. */
  lead: string;
  subject: string;
  detail: string;
  evidence: Partial<Choices>;
}

function ofBusy({ header, totals }: Report, ticks: number): string {
  const whole = header.unit === 'milliseconds' ? 'busy time' : 'the total';
  return `${formatTicks(header, ticks)}, ${formatShare(ticks, totals.value.busy)} of ${whole}`;
}

function hottestFunction(report: Report): Finding | null {
  const id = report.hottest.value;
  if (id === null) return null;
  const where = locationOf(report.header, id);
  return {
    lead: 'The hottest function is',
    subject: labelOf(report.header, id),
    detail: `${ofBusy(report, report.functions.value.self[id])}${where && ` · ${shortened(where.slice(baseStart(where)))}`}`,
    evidence: { selected: id },
  };
}

function heaviestPackage(report: Report): Finding | null {
  const { packages, functions, findings } = report.header;
  const { self } = timeGroups(report.tree, report.nodes.value, packages.length, functions.package);
  let best = -1;
  for (const index of findings.packages) {
    if (self[index] > (self[best] ?? 0)) best = index;
  }
  if (best < 0) return null;
  const detail = `${ofBusy(report, self[best])}, in its own code`;
  return { lead: 'The heaviest package is', subject: packages[best], detail, evidence: { tab: 'packages' } };
}

function longestBlock(report: Report): Finding | null {
  const { header, thread, label, range, allThreads, labelled } = report;
  const { from, to } = range.value ?? { from: 0, to: Infinity };
  const [longest] = header.longTasks
    .filter((task) => (thread.value ?? task.thread) === task.thread)
    .map((task) => {
      const span = spanOfTask(header, task);
      const part = { from: Math.max(span.from, from), to: Math.min(span.to, to) };
      return { task, span, held: label.value ? sampledTicks(labelled.value[task.thread], part) : part.to - part.from };
    })
    .sort((a, b) => b.held - a.held);
  if (!(longest?.held > 0) || !report.axis) return null;
  const { task, span, held } = longest;
  const kind = kindOfTask(header, task);
  const whole = span.to - span.from;
  const detail = `in ${shortened(labelOf(header, task.fn))}, from ${formatTicks(header, span.from)}`;
  return {
    // Short blocks are not listed, so a part of a long one need not be the longest that is in view.
    lead: held < whole ? `The ${label.value ? 'label' : 'range'} holds` : `The longest ${kind} lasts`,
    subject: formatTicks(header, held),
    detail: held < whole ? `of a ${kind} of ${formatTicks(header, whole)} ${detail}` : detail,
    evidence: { view: 'time', range: span, thread: allThreads.length > 1 ? task.thread : null },
  };
}

function garbage(report: Report): Finding | null {
  const { gc, busy } = report.totals.value;
  const { functions, categories, findings } = report.header;
  if (!(gc / busy >= findings.notableGc)) return null;
  return {
    lead: 'Garbage collection takes',
    subject: formatShare(gc, busy),
    detail: 'See which calls set it off',
    evidence: { view: 'calls', selected: functions.category.indexOf(categories.indexOf('gc')) },
  };
}

function largestChanges({ header }: Report, { functions, changeOf, total, verdict }: Comparison): Finding[] {
  const changes = (header.findings.changes ?? []).map((index) => functions[index]);
  // The cards must explain the verdict, also where it rests on the total alone.
  const isClear = verdict === 'regression' || verdict === 'improvement';
  if (isClear && total.verdict === verdict && changes[0]?.verdict !== verdict) changes.unshift(total);
  return changes.map((change) => {
    const id = change === total ? -1 : changeOf.indexOf(functions.indexOf(change));
    const amounts = `${formatUnits(header, change.base)} → ${formatUnits(header, change.head)}`;
    return {
      lead: `Each run spends ${formatUnits(header, Math.abs(change.delta))} ${change.delta > 0 ? 'more' : 'less'} in`,
      subject: id > 0 ? labelOf(header, id) : change === total ? 'total' : change.name,
      detail: `${amounts} (${formatInterval(header, change)})`,
      evidence: id > 0 ? { selected: id } : { tab: 'changes' },
    };
  });
}

function overBudget({ header, thread }: Report): Finding | null {
  const over = (header.findings.overBudget ?? []).filter((index) => (thread.value ?? index) === index);
  const worst = header.tests?.[over[0]];
  if (!worst) return null;
  const amounts = `${formatUnits(header, worst.cpu)} against ${formatUnits(header, worst.budget ?? 0)}`;
  return {
    lead: worst.status === 'failed' ? 'Failed, and over its budget:' : 'Over its budget:',
    subject: worst.name,
    detail: over.length > 1 ? `${amounts}, and ${plural(over.length - 1, 'more test')}` : amounts,
    evidence: { thread: over[0], tab: '' },
  };
}

function findingsOf(report: Report): Finding[] {
  const { comparison } = report.header;
  const changes = comparison ? largestChanges(report, comparison) : [];
  if (changes.length > 0) return changes;
  return [overBudget, hottestFunction, heaviestPackage, longestBlock, garbage].flatMap((find) => find(report) ?? []);
}

/** A component of its own, so that a new selection updates its link without computing the findings again. */
function Card({ report, finding: { lead, subject, detail, evidence } }: { report: Report; finding: Finding }) {
  return (
    <a href={linkTo(report, evidence)} title={`${lead} ${subject}\n${detail}`}>
      <span>
        {lead} <b>{shortened(subject)}</b>
      </span>
      <small>{detail}</small>
    </a>
  );
}

export function Findings({ report, showWarnings }: { report: Report; showWarnings: () => void }) {
  const warnings = report.warnings.value;
  const owner = report.thread.value === null || report.header.tests ? 'profile' : 'thread';
  return (
    <>
      {findingsOf(report).map((finding, index) => (
        <li key={index}>
          <Card report={report} finding={finding} />
        </li>
      ))}
      {warnings.length > 0 && (
        <li>
          <button type="button" onClick={showWarnings}>
            <span>
              <b>{plural(warnings.length, 'warning')}</b> about this {owner}
            </span>
            <small>{warnings[0].message}</small>
          </button>
        </li>
      )}
    </>
  );
}
