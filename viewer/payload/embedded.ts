import { reload } from '../framed';
import { fromBase64 } from './base64';
import { decode, decodeCpu } from './decode';
import type { Payload } from './types';

const allBlocks = () => [...document.querySelectorAll<HTMLElement>('script[type="application/gzip"]')];
const metricOf = (block: HTMLElement) => block.dataset.metric ?? '';

/** The page has a payload for each. A single one has no name. */
export const METRICS = [...new Set(allBlocks().map(metricOf))];

function metricInAddress(): string {
  const wanted = new URLSearchParams(location.hash.slice(1)).get('metric');
  return METRICS.find((metric) => metric === wanted) ?? METRICS[0];
}

export const SHOWN_METRIC = metricInAddress();

/** All the page's state is of one payload, so another metric starts the page afresh. */
export function reloadForOtherMetrics(): void {
  addEventListener('hashchange', (event) => {
    if (metricInAddress() === SHOWN_METRIC) return;
    event.stopImmediatePropagation();
    reload();
  });
}

/** An unzipped payload, from the data blocks that lib/output/html-report.js puts in the page. */
async function unzip(blocks: HTMLElement[]): Promise<Uint8Array> {
  const zipped = new ReadableStream<BufferSource>({
    start(controller) {
      for (const block of blocks) {
        controller.enqueue(fromBase64(block.textContent));
        if (metricOf(block) === SHOWN_METRIC) block.remove();
      }
      controller.close();
    },
  });
  return new Uint8Array(await new Response(zipped.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer());
}

const blocksOf = (metric: string) => allBlocks().filter((block) => metricOf(block) === metric);
const BASES = new Map(allBlocks().map((block) => [metricOf(block), block.dataset.base]));

/** Whether the two metrics number their functions alike. */
export const shareFunctions = (a: string, b: string) => BASES.get(a) === b || BASES.get(b) === a;

export async function readEmbedded(metric = SHOWN_METRIC): Promise<Payload> {
  const base = BASES.get(metric);
  const bytes = await unzip(blocksOf(metric));
  return base ? decodeCpu(bytes, await readEmbedded(base)) : decode(bytes);
}
