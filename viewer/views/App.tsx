import type { Report } from '../state/report';
import { FunctionTable } from './FunctionTable';
import { FlamePanel } from './flame/FlamePanel';
import { Totals, Warnings } from './Totals';

export function App({ title, report }: { title: string; report: Report }) {
  return (
    <main>
      <Totals title={title} report={report} />
      <Warnings warnings={report.header.warnings} />
      <FlamePanel report={report} />
      <FunctionTable report={report} />
    </main>
  );
}

export function Failure({ error }: { error: unknown }) {
  return (
    <div class="failure" role="alert">
      <h1>This report cannot be read</h1>
      <p>The file may have been cut short or changed. Write it again from the profile.</p>
      <code>{String(error)}</code>
    </div>
  );
}
