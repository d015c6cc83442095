import { goTo } from '../framed';
import { METRICS, readEmbedded, SHOWN_METRIC, shareFunctions } from '../payload/embedded';
import type { Header } from '../payload/types';
import type { Report } from '../state/report';

function identityOf({ functions: { name, file, line, column }, files }: Header, id: number): string {
  return JSON.stringify([name[id], files[file[id]], line[id], column[id]]);
}

/** A heap metric numbers its functions afresh. This is -1 if the other has no such function. */
async function sameFunctionIn(metric: string, header: Header, id: number): Promise<number> {
  if (shareFunctions(metric, SHOWN_METRIC)) return id;
  const other = (await readEmbedded(metric)).header;
  const wanted = identityOf(header, id);
  const { name } = header.functions;
  return other.functions.name.findIndex((text, at) => text === name[id] && identityOf(other, at) === wanted);
}

const ALWAYS_KEPT = ['view', 'search', 'loader'];
/** Time and CPU are of the same samples. A heap metric has its own threads, files and packages, and no time axis. */
const KEPT_WITH_SAMPLES = ['tab', 'sort', 'thread', 'label', 'range', 'lanes'];

/** A zoom and a scroll mean nothing in another metric. */
async function switchTo(metric: string, { header, selected }: Report): Promise<void> {
  const id = selected.value === null ? -1 : await sameFunctionIn(metric, header, selected.value);
  const kept = [...ALWAYS_KEPT, ...(shareFunctions(metric, SHOWN_METRIC) ? KEPT_WITH_SAMPLES : [])];
  const carried = [...new URLSearchParams(location.hash.slice(1))].filter(
    ([key, text]) => kept.includes(key) || (key === 'tab' && !/\d/.test(text)),
  );
  const members = new URLSearchParams([['metric', metric], ...carried]);
  if (id > 0) members.set('fn', String(id));
  goTo(`#${members}`);
}

export function MetricSwitch({ report }: { report: Report }) {
  if (METRICS.length < 2) return null;
  return (
    <fieldset class="segments metrics" aria-label="Metric">
      {METRICS.map((metric) => (
        <button
          key={metric}
          value={metric}
          type="button"
          aria-pressed={metric === SHOWN_METRIC}
          onClick={() => metric !== SHOWN_METRIC && switchTo(metric, report)}
        >
          {metric}
        </button>
      ))}
    </fieldset>
  );
}
