import type { Report } from '../../state/report';
import { formatUnits } from '../format';

/** A function's source, with the self time of each line. */
export function Listing({ report, id }: { report: Report; id: number }) {
  const { header } = report;
  const lines = header.listings[id];
  if (!lines?.length) return null;
  const hottest = lines.reduce((most, { self }) => Math.max(most, self), 0);
  const indent = lines.reduce(
    (least, { text }) => (text?.trim() ? Math.min(least, text.search(/\S/)) : least),
    Infinity,
  );
  const isNarrowed = report.isNarrowed.value;
  return (
    <section aria-label="Lines">
      <h3>
        {lines.some(({ text }) => text !== null) ? 'Source' : 'Lines'}
        {isNarrowed ? <mark>of the whole profile</mark> : <small>self by line</small>}
      </h3>
      <ol class="listing">
        {lines.map(({ line, self, text, inlined }, i) => (
          <li
            key={line}
            class={i > 0 && line !== (lines[i - 1].line ?? 0) + 1 ? 'after-gap' : undefined}
            style={{ '--heat': hottest > 0 ? self / hottest : 0 }}
          >
            <b>{self > 0 && formatUnits(header, self)}</b>
            <small>{line}</small>
            {line === null || inlined ? (
              <em>{inlined ? 'a line of an inlined callee' : 'on no line of its own'}</em>
            ) : (
              <code>{text?.slice(indent)}</code>
            )}
          </li>
        ))}
      </ol>
    </section>
  );
}
