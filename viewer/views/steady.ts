// The function's panel takes room from the views. While the pointer is on the flame graph, that would move its boxes.
import { signal } from '@preact/signals';

/** The width that the views keep meanwhile, in CSS pixels. The panel then lies over them. */
export const heldWidth = signal<number | null>(null);

/** Holds the views still until the pointer leaves the graph, or the reader moves it anyway. */
export function holdViews(graph: Element): void {
  if (heldWidth.value !== null) return;
  heldWidth.value = (graph.closest('.views') as Element).getBoundingClientRect().width;
  const released = new AbortController();
  const release = () => {
    released.abort();
    heldWidth.value = null;
  };
  const options = { signal: released.signal };
  graph.addEventListener('pointerleave', release, options);
  for (const type of ['keydown', 'dblclick', 'resize', 'hashchange']) addEventListener(type, release, options);
}
