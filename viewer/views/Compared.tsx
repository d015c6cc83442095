import type { Comparison, Header, Verdict } from '../payload/types';
import { formatInterval, formatSigned, relativeChange } from './changes';
import { Figure } from './Figure';
import { formatUnits, plural } from './format';
import { changeSwatch, trailSwatch } from './palette';

const VERDICTS: Record<Verdict, string> = {
  regression: 'Regression',
  improvement: 'Improvement',
  unchanged: 'Unchanged',
  inconclusive: 'Inconclusive',
};

export function ComparedTotals({ header, comparison }: { header: Header; comparison: Comparison }) {
  const { verdict, total, moreRuns } = comparison;
  return (
    <>
      <p class="outcome" role="status" style={{ background: changeSwatch(verdict) }}>
        {VERDICTS[verdict]} {moreRuns > 0 && <small>try {plural(moreRuns, 'more run')}</small>}
      </p>
      <dl>
        <Figure name="Base" value={formatUnits(header, total.base)} />
        <Figure name="Head" value={formatUnits(header, total.head)} />
        <Figure
          name="Change"
          value={formatSigned(header, total.delta)}
          note={`${relativeChange(total)} (${formatInterval(header, total)})`}
        />
      </dl>
    </>
  );
}

export function ChangeKey({ header }: { header: Header }) {
  const isTime = header.unit === 'milliseconds';
  const entries: [Verdict, string][] = [
    ['regression', isTime ? 'Slower' : 'More'],
    ['improvement', isTime ? 'Faster' : 'Less'],
    ['unchanged', 'No clear change'],
  ];
  return (
    <ul class="change-key" aria-label="Colours">
      {entries.map(([verdict, label]) => (
        <li key={verdict}>
          <i class="swatch" style={{ background: changeSwatch(verdict) }} />
          {label}
        </li>
      ))}
      <li>
        <i
          class="swatch"
          style={{ background: `linear-gradient(${trailSwatch('regression')} 50%, ${trailSwatch('improvement')} 0)` }}
        />
        Leads to a change
      </li>
    </ul>
  );
}
