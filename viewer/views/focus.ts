// A browser drops the focus when its element goes. This hands it back to where the reader was.

/** The main control of a panel. */
const HOME = 'table[tabindex], .scroller[tabindex], .brush[tabindex]';
const LONGEST_TRAIL = 20;

/** False too for a column that a narrow table leaves out. */
const isShown = (element?: Element | null) => !!element?.getClientRects().length;

/** What has had the focus, latest first. */
let trail: { element: HTMLElement; panel: Element | null }[] = [];

/** Focuses the latest element of the trail, or the main control of its panel if it has gone. */
export function returnFocus(except?: Element): void {
  const standIns = trail.map(({ element, panel }) => (isShown(element) ? element : panel?.querySelector(HOME)));
  const target = [...standIns, document.querySelector('.flame .scroller')].find(
    (element) => isShown(element) && element !== except,
  );
  (target as HTMLElement | undefined)?.focus({ preventScroll: true });
}

export function keepFocus(): void {
  const hiding = new ResizeObserver(([{ target }]) => {
    // Later, since focusing changes what is observed.
    if (!isShown(target))
      setTimeout(() => [target, document.body].includes(document.activeElement as Element) && returnFocus());
  });
  addEventListener('focusin', ({ target: element }) => {
    if (!(element instanceof HTMLElement)) return;
    hiding.disconnect();
    hiding.observe(element);
    const others = trail.filter((visit) => visit.element !== element).slice(0, LONGEST_TRAIL);
    trail = [{ element, panel: element.closest('.panel') }, ...others];
  });
  const recover = () => trail.length > 0 && document.activeElement === document.body && returnFocus();
  const onChange = () => trail[0]?.element.isConnected || recover();
  new MutationObserver(onChange).observe(document.body, { childList: true, subtree: true });
  addEventListener('hashchange', () => setTimeout(recover));
}
