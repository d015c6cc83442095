// The page of `cpuprof viewer`. It hands dropped files to the engine, and shows the report that comes back in a frame.
import { fromBase64 } from '../payload/base64';
import { chosenEntries, onTransfer, withDistinctPaths } from './entries';
import type { Entry, FrameNews, Job, News } from './messages';

/** `scripts/build-web.js` defines this. */
declare const WORKER_SOURCE: string;

const element = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;
const [status, progress] = [element('status'), element<HTMLProgressElement>('progress')];
const [compare, save] = [element<HTMLButtonElement>('compare'), element<HTMLAnchorElement>('save')];

function unpacked(id: string): Response {
  const zipped = new Blob([fromBase64(element(id).textContent)]);
  return new Response(zipped.stream().pipeThrough(new DecompressionStream('gzip')));
}
const engine = unpacked('engine').arrayBuffer().then(WebAssembly.compile);
const viewer = unpacked('viewer').json();

/** The drop that is shown, and the one before it. */
let [shown, earlier]: (Entry[] | undefined)[] = [];
let isComparing = false;

const workerUrl = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' }));
/** A job has a worker to itself, since only a worker's end gives the engine's memory back. The next is started early. */
let [working, waiting] = [new Worker(workerUrl), new Worker(workerUrl)];

/** All workers share the engine's compiled code. A drop ends this, as it does any job. */
async function rehearse(worker: Worker): Promise<void> {
  worker.onmessage = ({ data: news }: MessageEvent<News>) => 'read' in news || worker.terminate();
  worker.postMessage({ engine: await engine, viewer: await viewer } satisfies Job);
}
rehearse(working);

const topsOf = (entries: Entry[]) => [...new Set(entries.map(({ path }) => path.split('/')[0]))];
const isMap = ({ path }: Entry) => path.endsWith('.map');

function titleOf(entries: Entry[]): string {
  const [first, ...more] = topsOf(entries.filter((entry) => !isMap(entry)));
  return more.length > 0 ? `${first} and ${more.length} more` : first;
}

const quoted = (word: string) => (/^\w[\w.-]*$/.test(word) ? word : `'./${word.replaceAll("'", "'\\''")}'`);

function commandFor(head: Entry[], base?: Entry[]): string {
  const words = (entries: Entry[]) =>
    topsOf(entries.filter((entry) => !isMap(entry)))
      .map(quoted)
      .join(' ');
  return base ? `cpuprof compare --base ${words(base)} --head ${words(head)}` : `cpuprof report ${words(head)}`;
}

function say(text: string, isError = false): void {
  status.textContent = text;
  status.className = isError ? 'error' : '';
}

function show(hash = ''): void {
  const frame = Object.assign(document.createElement('iframe'), { title: 'Report', src: save.href + hash });
  frame.addEventListener('load', () => frame.focus());
  element('stage').replaceChildren(frame);
}

async function open(head: Entry[], base: Entry[] | undefined, onShown: () => void): Promise<void> {
  working.terminate();
  const worker = waiting;
  [working, waiting] = [worker, new Worker(workerUrl)];
  say('Reading…');
  Object.assign(progress, { hidden: false, value: 0 });
  worker.onmessage = ({ data: news }: MessageEvent<News>) => {
    if ('read' in news) {
      if (news.read < 1) progress.value = news.read;
      else progress.removeAttribute('value');
      return;
    }
    worker.terminate();
    progress.hidden = true;
    if ('refusal' in news)
      return say(news.isLimit ? `${news.refusal}. Use: ${commandFor(head, base)}` : news.refusal, true);
    URL.revokeObjectURL(save.href);
    Object.assign(save, { href: URL.createObjectURL(news.report), hidden: false });
    show();
    onShown();
    isComparing = base !== undefined;
    say(base ? `${titleOf(head)} against ${titleOf(base)}` : titleOf(head));
    compare.hidden = !earlier;
    if (earlier) compare.textContent = isComparing ? `Show only ${titleOf(head)}` : `Compare with ${titleOf(earlier)}`;
  };
  worker.postMessage({ engine: await engine, viewer: await viewer, head, base } satisfies Job);
}

async function take(found: Entry[] | Promise<Entry[]>): Promise<void> {
  try {
    const entries = withDistinctPaths(await found);
    if (entries.length === 0) return say('That holds no file.', true);
    // Maps that come later belong to the profile that is shown.
    const isForShown = shown && entries.every(isMap);
    const head = isForShown
      ? [...(shown ?? []).filter((it) => !entries.some(({ path }) => path === it.path)), ...entries]
      : entries;
    await open(head, undefined, () => {
      [shown, earlier] = [head, isForShown ? earlier : shown];
    });
  } catch (error) {
    progress.hidden = true;
    say(String(error), true);
  }
}

onTransfer(take);
addEventListener('message', ({ source, data }: MessageEvent<FrameNews>) => {
  if (source === frames[0]) 'entries' in data ? take(data.entries) : show(data.reopen);
});
for (const input of document.querySelectorAll('input')) {
  input.addEventListener('change', () => {
    take(chosenEntries(input.files));
    input.value = '';
  });
}
compare.addEventListener('click', () => shown && open(shown, isComparing ? undefined : earlier, () => {}));
