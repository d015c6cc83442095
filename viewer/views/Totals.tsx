import type { ComponentChildren } from 'preact';
import type { Test } from '../payload/types';
import type { Report } from '../state/report';
import { countedTests } from '../state/tests';
import { ComparedTotals } from './Compared';
import { Figure } from './Figure';
import { formatShare, formatTicks, formatUnits, plural } from './format';
import { categoryLabel, categorySwatch } from './palette';
import { Split } from './Split';
import { ThreadPicker } from './ThreadPicker';

/** Busy time by whose code it is; also the key to the colours. */
function Categories({ report }: { report: Report }) {
  const { header } = report;
  const { counted } = report.totals.value;
  const parts = header.categories
    .map((name, index) => ({ name, self: report.categories.value.self[index] }))
    .filter(({ name, self }) => self > 0 && name !== 'idle')
    .sort((a, b) => b.self - a.self);
  return (
    <>
      <div class="stack">
        {parts.map(({ name, self }) => (
          <i key={name} style={{ flexGrow: (1000 * self) / counted, background: categorySwatch(name) }} />
        ))}
      </div>
      <ul aria-label="Categories">
        {parts.map(({ name, self }) => (
          <li key={name} title={formatTicks(header, self)}>
            <i class="swatch" style={{ background: categorySwatch(name) }} />
            {categoryLabel(name)} <small>{formatShare(self, counted)}</small>
          </li>
        ))}
      </ul>
    </>
  );
}

const TEST_FIGURES = [
  ['CPU', 'cpu'],
  ['GC', 'gc'],
  ['Loading', 'loading'],
  ['Hooks', 'hooks'],
] as const;

const STEP_FIGURES = [
  ['Steps', 'steps'],
  ['Hooks', 'hookSteps'],
] as const;

function TestTotals({ report, tests }: { report: Report; tests: Test[] }) {
  const counted = countedTests(report, tests);
  return (
    <dl>
      {(report.header.metric === 'steps' ? STEP_FIGURES : TEST_FIGURES).map(([name, field]) => {
        const sum = counted.reduce((total, test) => total + (test[field] ?? 0), 0);
        return <Figure key={name} name={name} value={formatUnits(report.header, sum)} />;
      })}
    </dl>
  );
}

interface Props {
  title: string;
  report: Report;
  /** Until then the header is hidden and only keeps its room. */
  ready: boolean;
  children: ComponentChildren;
}

/** These metrics have sums, and no count of samples. */
const UNSAMPLED: Record<string, string | undefined> = {
  steps: 'steps, without the work inside built-ins',
  allocated: 'allocated, collected or not',
  retained: 'retained of what was allocated while recording',
};

const UNCOUNTED = { total: 0, busy: 0, idle: 0, gc: 0, samples: 0 };

export function Totals({ title, report, ready, children }: Props) {
  const { header } = report;
  const { total, busy, idle, gc, samples } = ready ? report.totals.value : UNCOUNTED;
  const isTime = header.unit === 'milliseconds';
  return (
    <header class="totals">
      <div class="title">
        <h1 title={title}>{title}</h1>
        <p>
          {header.comparison && `${plural(header.comparison.headRuns, 'run')} against ${header.comparison.baseRuns} · `}
          {UNSAMPLED[header.metric] ?? plural(samples, 'sample')}
          {isTime &&
            !header.comparison &&
            !header.tests &&
            header.interval > 0 &&
            ` · every ${formatTicks(header, header.interval * header.scale)}`}
        </p>
      </div>
      {header.threads.length > 1 && !report.axis && !header.comparison && <ThreadPicker report={report} />}
      {header.comparison ? (
        <ComparedTotals header={header} comparison={header.comparison} />
      ) : header.tests ? (
        <TestTotals report={report} tests={header.tests} />
      ) : header.metric === 'cpu' ? (
        <dl>
          <Figure name="CPU" value={formatTicks(header, busy)} />
          <Figure name="GC" value={formatTicks(header, gc)} note={`${formatShare(gc, busy)} of CPU`} />
        </dl>
      ) : isTime ? (
        <dl>
          <Figure name="Busy" value={formatTicks(header, busy)} note={formatShare(busy, total)} />
          <Figure name="Idle" value={formatTicks(header, idle)} note={formatShare(idle, total)} />
          <Figure name="GC" value={formatTicks(header, gc)} note={`${formatShare(gc, busy)} of busy`} />
        </dl>
      ) : (
        <dl>
          <Figure name={header.metric === 'steps' ? 'Steps' : 'Total'} value={formatTicks(header, busy)} />
        </dl>
      )}
      {!header.comparison && <div class="categories">{ready && <Categories report={report} />}</div>}
      {isTime && !header.comparison && !header.tests && <Split report={report} />}
      {children}
    </header>
  );
}
