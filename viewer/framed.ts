// A report inside the page of `cpuprof viewer`. From file://, Chromium lets that frame neither navigate nor reload itself.
import { onTransfer } from './drop/entries';
import type { FrameNews } from './drop/messages';

/** Only the viewer shows a report from such an address, and no other site can frame one. */
const IS_FRAMED = location.protocol === 'blob:' && parent !== window;

const tell = (news: FrameNews) => parent.postMessage(news, '*');

export function goTo(hash: string): void {
  if (IS_FRAMED) {
    history.pushState(null, '', hash);
    dispatchEvent(new HashChangeEvent('hashchange'));
  } else {
    location.hash = hash;
  }
}

export const reload = () => (IS_FRAMED ? tell({ reopen: location.hash }) : location.reload());

export function joinViewer(): void {
  if (!IS_FRAMED) return;
  onTransfer(async (entries) => tell({ entries: await entries }));
  addEventListener('click', (event) => {
    const hash = (event.target as Element).closest('a[href^="#"]')?.getAttribute('href');
    if (!hash || event.defaultPrevented) return;
    event.preventDefault();
    goTo(hash);
  });
}
