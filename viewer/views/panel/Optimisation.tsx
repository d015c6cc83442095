import type { Report } from '../../state/report';
import { formatCount, formatShare, formatUnits, labelOf } from '../format';

const TIERS = { interpreted: 'Interpreted', baseline: 'Baseline', maglev: 'Maglev', turbofan: 'TurboFan' };

/** Which of V8's tiers a function ran in, and why it lost its optimised code. Only tick logs say. */
export function Optimisation({ report, id }: { report: Report; id: number }) {
  const { header } = report;
  const tiers = header.tiers[id] ?? [];
  const deopts = header.deopts.filter(({ under }) => under === id);
  const whole = tiers.reduce((sum, { self }) => sum + self, 0);
  const note = (text: string) => (report.isNarrowed.value ? <mark>of the whole profile</mark> : <small>{text}</small>);
  return (
    <>
      {tiers.length > 0 && (
        <section aria-label="Tiers">
          <h3>Tiers {note('shares of self')}</h3>
          <ul class="optimisation">
            {tiers.map(({ tier, self }) => (
              <li key={tier} style={{ '--share': `${(100 * self) / whole}%` }}>
                <span>{TIERS[tier]}</span>
                <b>{formatUnits(header, self)}</b>
                <small>{formatShare(self, whole)}</small>
              </li>
            ))}
          </ul>
        </section>
      )}
      {deopts.length > 0 && (
        <section aria-label="Deoptimisations">
          <h3>Deoptimisations {note(formatCount(deopts.reduce((sum, { count }) => sum + count, 0)))}</h3>
          <ul class="optimisation">
            {deopts.map(({ fn, line, column, reason, count }) => (
              <li key={`${fn} ${line} ${column} ${reason}`}>
                <span>
                  {reason} {line !== null && <small>line {column === null ? line : `${line}:${column}`}</small>}
                  {fn !== id && <small> in {labelOf(header, fn)}, inlined</small>}
                </span>
                <b>×{formatCount(count)}</b>
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}
