import type { Report } from '../state/report';
import { threadLabel } from './format';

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
      {header.threads.map(({ name }, index) => (
        <option key={index} value={index}>
          {threadLabel(name, index)}
        </option>
      ))}
    </select>
  );
}
