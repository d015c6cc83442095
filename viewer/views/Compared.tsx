import type { Change, Comparison, Header, Verdict } from '../payload/types';
import { Figure } from './Figure';
import { formatShare, formatTicks, plural } from './format';
import { changeSwatch } from './palette';

const VERDICTS: Record<Verdict, string> = {
  regression: 'Regression',
  improvement: 'Improvement',
  unchanged: 'Unchanged',
  inconclusive: 'Inconclusive',
};

const signOf = (units: number) => (units < 0 ? '−' : units > 0 ? '+' : '');
export const amountOf = (header: Header, units: number): string => formatTicks(header, Math.abs(units) * header.scale);
export const signed = (header: Header, units: number): string => signOf(units) + amountOf(header, units);

/** JSON has no infinity, so the bounds that too few runs leave open arrive as null. */
export const intervalOf = (header: Header, { low, high }: Change): string =>
  Number.isFinite(low) && Number.isFinite(high) ? `${signed(header, low)} to ${signed(header, high)}` : 'too few runs';

export function ComparedTotals({ header, comparison }: { header: Header; comparison: Comparison }) {
  const { verdict, total, moreRuns } = comparison;
  const share = total.base > 0 ? signOf(total.delta) + formatShare(Math.abs(total.delta), total.base) : '';
  return (
    <>
      <p class="outcome" role="status" style={{ background: changeSwatch(verdict) }}>
        {VERDICTS[verdict]} {moreRuns > 0 && <small>try {plural(moreRuns, 'more run')}</small>}
      </p>
      <dl>
        <Figure name="Base" value={amountOf(header, total.base)} />
        <Figure name="Head" value={amountOf(header, total.head)} />
        <Figure name="Change" value={signed(header, total.delta)} note={`${share} (${intervalOf(header, total)})`} />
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
    </ul>
  );
}
