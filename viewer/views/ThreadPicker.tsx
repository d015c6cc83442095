import { threadNames } from '../state/names';
import type { Report } from '../state/report';

export function ThreadPicker({ report: { header, thread } }: { report: Report }) {
  return (
    <select
      aria-label={header.tests ? 'Test' : 'Thread'}
      value={thread.value ?? ''}
      onChange={({ currentTarget: { value } }) => {
        thread.value = value === '' ? null : Number(value);
      }}
    >
      <option value="">
        All {header.threads.length} {header.tests ? 'tests' : 'threads'}
      </option>
      {threadNames(header).map((name, index) => (
        <option key={index} value={index}>
          {name}
        </option>
      ))}
    </select>
  );
}
