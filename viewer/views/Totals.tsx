import type { Header } from '../payload/types';
import type { Report } from '../state/report';
import { formatCount, formatShare, formatTicks, plural } from './format';
import { categoryLabel, categorySwatch } from './palette';

function Figure({ name, value, note }: { name: string; value: string; note?: string }) {
  return (
    <div class="figure">
      <dt>{name}</dt>
      <dd>
        <b>{value}</b> <small>{note}</small>
      </dd>
    </div>
  );
}

/** Busy time by whose code it is; also the key to the colours. */
function Categories({ report }: { report: Report }) {
  const { header } = report;
  const { busy } = report.totals.value;
  const parts = header.categories
    .map((name, index) => ({ name, self: report.categories.value.self[index] }))
    .filter(({ name, self }) => self > 0 && name !== 'idle')
    .sort((a, b) => b.self - a.self);
  return (
    <div class="categories">
      <div class="stack">
        {parts.map(({ name, self }) => (
          <i key={name} style={{ flexGrow: (1000 * self) / busy, background: categorySwatch(name) }} />
        ))}
      </div>
      <ul aria-label="Categories">
        {parts.map(({ name, self }) => (
          <li key={name} title={formatTicks(header, self)}>
            <i class="swatch" style={{ background: categorySwatch(name) }} />
            {categoryLabel(name)} <small>{formatShare(self, busy)}</small>
          </li>
        ))}
      </ul>
    </div>
  );
}

function ThreadPicker({ report: { header, thread } }: { report: Report }) {
  return (
    <select
      aria-label="Thread"
      value={thread.value ?? ''}
      onChange={({ currentTarget: { value } }) => {
        thread.value = value === '' ? null : Number(value);
      }}
    >
      <option value="">All {header.threads.length} threads</option>
      {header.threads.map(({ name }, index) => (
        <option key={index} value={index}>
          {name || `Thread ${index + 1}`}
        </option>
      ))}
    </select>
  );
}

export function Totals({ title, report }: { title: string; report: Report }) {
  const { header } = report;
  const { total, busy, idle, gc, samples } = report.totals.value;
  const isTime = header.unit === 'milliseconds';
  return (
    <header class="totals">
      <div class="title">
        <h1 title={title}>{title}</h1>
        <p>
          {plural(samples, 'sample')}
          {isTime && header.interval > 0 && ` · every ${formatTicks(header, header.interval * header.scale)}`}
        </p>
      </div>
      {header.threads.length > 1 && <ThreadPicker report={report} />}
      {isTime ? (
        <dl>
          <Figure name="Busy" value={formatTicks(header, busy)} note={formatShare(busy, total)} />
          <Figure name="Idle" value={formatTicks(header, idle)} note={formatShare(idle, total)} />
          <Figure name="GC" value={formatTicks(header, gc)} note={`${formatShare(gc, busy)} of busy`} />
        </dl>
      ) : (
        <dl>
          <Figure name="Total" value={formatTicks(header, busy)} />
        </dl>
      )}
      <Categories report={report} />
    </header>
  );
}

export function Warnings({ warnings }: { warnings: Header['warnings'] }) {
  if (warnings.length === 0) return null;
  return (
    <ul class="warnings" aria-label="Warnings">
      {warnings.map(({ code, message, count }) => (
        <li key={code + message}>
          <b>{code}</b> {message} {count > 1 && <small>×{formatCount(count)}</small>}
        </li>
      ))}
    </ul>
  );
}
