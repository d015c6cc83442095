import { timeGroups } from '../kernel/timings';
import type { Comparison } from '../payload/types';
import { type Choices, linkTo } from '../state/address';
import type { Report } from '../state/report';
import { formatInterval } from './changes';
import { formatShare, formatTicks, formatUnits, labelOf, locationOf, plural } from './format';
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
    detail: `${ofBusy(report, report.functions.value.self[id])}${where && ` · ${where}`}`,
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
  const { header, thread, range, allThreads } = report;
  const { from, to } = range.value ?? { from: 0, to: Infinity };
  const tasks = header.longTasks.filter((task) => {
    const span = spanOfTask(header, task);
    return (thread.value ?? task.thread) === task.thread && span.from < to && span.to > from;
  });
  if (tasks.length === 0 || !report.axis) return null;
  const span = spanOfTask(header, tasks[0]);
  return {
    lead: `The longest ${kindOfTask(header, tasks[0])} lasts`,
    subject: formatTicks(header, span.to - span.from),
    detail: `in ${labelOf(header, tasks[0].fn)}, from ${formatTicks(header, span.from)}`,
    evidence: { view: 'time', range: span, thread: allThreads.length > 1 ? tasks[0].thread : null },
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

function largestChanges({ header }: Report, { functions, changeOf }: Comparison): Finding[] {
  return (header.findings.changes ?? []).map((index) => {
    const change = functions[index];
    const id = changeOf.indexOf(index);
    const amounts = `${formatUnits(header, change.base)} → ${formatUnits(header, change.head)}`;
    return {
      lead: `Each run spends ${formatUnits(header, Math.abs(change.delta))} ${change.delta > 0 ? 'more' : 'less'} in`,
      subject: id > 0 ? labelOf(header, id) : change.name,
      detail: `${amounts} (${formatInterval(header, change)})`,
      evidence: id > 0 ? { selected: id } : { tab: 'changes' },
    };
  });
}

function overBudget({ header }: Report): Finding | null {
  const over = header.findings.overBudget ?? [];
  const worst = header.tests?.[over[0]];
  if (!worst) return null;
  const amounts = `${formatUnits(header, worst.cpu)} against ${formatUnits(header, worst.budget ?? 0)}`;
  return {
    lead: 'Over its budget:',
    subject: worst.name,
    detail: over.length > 1 ? `${amounts}, and ${plural(over.length - 1, 'more test')}` : amounts,
    evidence: { thread: header.tests?.indexOf(worst), tab: '' },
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
        {lead} <b>{subject}</b>
      </span>
      <small>{detail}</small>
    </a>
  );
}

export function Findings({ report, showWarnings }: { report: Report; showWarnings: () => void }) {
  const { warnings } = report.header;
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
              <b>{plural(warnings.length, 'warning')}</b> about this profile
            </span>
            <small>{warnings[0].message}</small>
          </button>
        </li>
      )}
    </>
  );
}
