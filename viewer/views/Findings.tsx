import { sampledTicks, timeGroups } from '../kernel/timings';
import { METRICS, SHOWN_METRIC } from '../payload/embedded';
import type { Finding } from '../payload/types';
import { type Choices, linkTo } from '../state/address';
import type { Report } from '../state/report';
import { baseStart, formatShare, formatTicks, labelOf, locationOf, plural, shortened } from './format';
import { kindOfTask, spanOfTask, wasOf } from './timeline/spans';

interface Card {
  /** The words before the subject. */
  lead: string;
  subject: string;
  detail: string;
  advice?: string;
  evidence: Partial<Choices>;
  /** One that shows it better, if the page has that. */
  metric?: string | null;
}

function ofBusy({ header, totals, withoutStarved }: Report, ticks: number): string {
  const whole = header.unit === 'milliseconds' ? `${withoutStarved.value ? 'unstarved' : 'busy'} time` : 'the total';
  return `${formatTicks(header, ticks)}, ${formatShare(ticks, totals.value.counted)} of ${whole}`;
}

const LEADS: Record<string, string> = { allocated: 'Most is allocated by', retained: 'Most is retained by' };

function hottestFunction(report: Report, { evidence }: Finding): Card | null {
  const { unit, metric } = report.header;
  const id = report.isNarrowed.value ? report.hottest.value : (evidence.chosen ?? null);
  if (id === null) return null;
  const where = locationOf(report.header, id);
  return {
    lead: unit === 'milliseconds' ? 'The hottest function is' : (LEADS[metric] ?? 'The costliest function is'),
    subject: labelOf(report.header, id),
    detail: `${ofBusy(report, report.functions.value.self[id])}${where && ` · ${shortened(where.slice(baseStart(where)))}`}`,
    evidence: { selected: id },
  };
}

function heaviestPackage(report: Report, { evidence: { chosen, among = [] } }: Finding): Card | null {
  const { packages, functions } = report.header;
  const { self } = timeGroups(report.tree, report.nodes.value, packages.length, functions.package);
  let best = -1;
  for (const index of report.isNarrowed.value ? among : [chosen ?? -1]) {
    if (self[index] > (self[best] ?? 0)) best = index;
  }
  if (best < 0) return null;
  const detail = `${ofBusy(report, self[best])}, in its own code`;
  return { lead: 'The heaviest package is', subject: packages[best], detail, evidence: { tab: 'packages' } };
}

function longestBlock(report: Report): Card | null {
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
  const detail = `${wasOf(task)}in ${shortened(labelOf(header, task.fn))}, from ${formatTicks(header, span.from)}`;
  return {
    // Short blocks are not listed, so a part of a long one need not be the longest that is in view.
    lead: held < whole ? `The ${label.value ? 'label' : 'range'} holds` : `The longest ${kind} lasts`,
    subject: formatTicks(header, held),
    detail: held < whole ? `of a ${kind} of ${formatTicks(header, whole)} ${detail}` : detail,
    evidence: { view: 'time', range: span, thread: allThreads.length > 1 ? task.thread : null },
  };
}

function garbage(report: Report, { evidence: { above = 0 } }: Finding): Card | null {
  const { gc, busy } = report.totals.value;
  const { functions, categories } = report.header;
  if (!(gc / busy > above)) return null;
  return {
    lead: 'Garbage collection takes',
    subject: formatShare(gc, busy),
    detail: METRICS.includes('allocated') ? 'See who allocates' : 'See which calls set it off',
    metric: 'allocated',
    evidence: { view: 'calls', selected: functions.category.indexOf(categories.indexOf('gc')) },
  };
}

const FOLLOWING: Record<string, (report: Report, finding: Finding) => Card | null> = {
  allocators: garbage,
  longTasks: longestBlock,
  packages: heaviestPackage,
  functions: hottestFunction,
};

/** The addon's words are of the whole profile or of one test, so their evidence is too. */
function stated(report: Report, { evidence: { metric, ...shown }, detail, ...words }: Finding): Card {
  const scope = report.isNarrowed.value && shown.thread === undefined ? 'Of the whole: ' : '';
  const evidence = { thread: null, range: null, label: null, ...shown };
  return { ...words, detail: scope + detail.replace(/^[:,]? /, ''), metric, evidence };
}

function cardsOf(report: Report): Card[] {
  const { findings } = report.header;
  const thread = report.thread.value;
  const shown = findings.filter(({ evidence }) => thread === null || (evidence.thread ?? thread) === thread);
  const [worst, ...others] = shown.filter(({ place }) => place === 'budgets');
  return shown.flatMap((finding) => {
    if (finding.place in FOLLOWING) return FOLLOWING[finding.place](report, finding) ?? [];
    if (finding.place === 'budgets' && finding !== worst) return [];
    const card = stated(report, finding);
    if (finding === worst && others.length > 0) card.detail += `, and ${plural(others.length, 'more test')}`;
    return card;
  });
}

/** A component of its own, so that a new selection updates its link without computing the findings again. */
function CardLink({ report, card }: { report: Report; card: Card }) {
  const { lead, subject, detail, advice = '', evidence, metric } = card;
  const switches = metric && metric !== SHOWN_METRIC && METRICS.includes(metric);
  return (
    <a
      href={switches ? `#metric=${metric}` : linkTo(report, evidence)}
      title={`${lead} ${subject}\n${detail}\n${advice}`.trim()}
    >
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
      {cardsOf(report).map((card, index) => (
        <li key={index}>
          <CardLink report={report} card={card} />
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
