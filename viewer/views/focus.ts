// A browser drops the focus when its element goes. This hands it back to where the reader was.

/** The main control of a panel. */
const HOME = 'table[tabindex], .scroller[tabindex], .brush[tabindex]';
const LONGEST_TRAIL = 20;

/** What has had the focus, latest first. */
let trail: { element: HTMLElement; panel: Element | null }[] = [];

/** Focuses the latest element of the trail, or the main control of its panel if it has gone. */
export function returnFocus(except?: Element): void {
  const standIns = trail.map(({ element, panel }) => (element.isConnected ? element : panel?.querySelector(HOME)));
  const target = [...standIns, document.querySelector('.flame .scroller')].find(
    (element) => element?.isConnected && element !== except,
  );
  (target as HTMLElement | undefined)?.focus({ preventScroll: true });
}

export function keepFocus(): void {
  addEventListener('focusin', ({ target: element }) => {
    if (!(element instanceof HTMLElement)) return;
    const others = trail.filter((visit) => visit.element !== element).slice(0, LONGEST_TRAIL);
    trail = [{ element, panel: element.closest('.panel') }, ...others];
  });
  const recover = () => trail.length > 0 && document.activeElement === document.body && returnFocus();
  const onChange = () => trail[0]?.element.isConnected || recover();
  new MutationObserver(onChange).observe(document.body, { childList: true, subtree: true });
  addEventListener('hashchange', () => setTimeout(recover));
}
