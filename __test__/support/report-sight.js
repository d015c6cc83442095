// What a reader can see of an open report. Both functions run in the page.

/** The ways in which the selection or the focus is lost, in words. `mayBeAway` once the reader has moved a graph. */
function lostThings(mayBeAway) {
  const one = (selector) => document.querySelector(selector);
  const boxOf = (element) => element.getBoundingClientRect();
  const windowBox = { left: 0, top: 0, right: document.documentElement.clientWidth, bottom: innerHeight };
  /** The middle of what the boxes share, or null. */
  function shared(...boxes) {
    const [left, top] = ['left', 'top'].map((side) => Math.max(...boxes.map((box) => box[side])));
    const [right, bottom] = ['right', 'bottom'].map((side) => Math.min(...boxes.map((box) => box[side])));
    return left < right && top < bottom ? [(left + right) / 2, (top + bottom) / 2] : null;
  }
  /** `owner` takes the pointer in place of an element that lets it through. */
  function isUncovered(element, owner = element) {
    const point = element && shared(boxOf(element), boxOf(owner), windowBox);
    return !!point && owner.contains(document.elementFromPoint(...point));
  }

  const lost = [];
  const focused = document.activeElement;
  if (focused !== document.body && focused.matches(':focus-visible') && !isUncovered(focused)) {
    lost.push(`the focus is hidden, on ${focused.outerHTML.slice(0, 80)}`);
  }
  const members = new URLSearchParams(location.hash.slice(1));
  if (!members.has('fn')) return lost;

  const stageOf = (outline) => outline.closest('.stage');
  const outlines = [...document.querySelectorAll('.outline.chosen')].filter((it) =>
    shared(boxOf(it), boxOf(stageOf(it))),
  );
  const reason = one('.whereabouts p, .flame .empty');
  if (!reason && outlines.length === 0) lost.push('no outline, and no reason');
  if (!mayBeAway && one('.whereabouts button')) lost.push('the graph has left the selection by itself');
  const isOutlineSeen = outlines.some((it) => isUncovered(it, stageOf(it)));
  const others = [reason, one('tr[aria-selected=true]'), one('.function-panel h2')];
  if (!isOutlineSeen && !others.some((it) => isUncovered(it))) lost.push('nothing on screen shows the selection');
  // On a phone the graph may be scrolled away or under the panel, while the reader is busy elsewhere.
  const isInUse = focused.closest('.flame .scroller') || document.documentElement.scrollHeight <= innerHeight;
  if (isInUse && outlines.length > 0 && !isOutlineSeen) lost.push('the outline is covered');
  return lost;
}

/** What a link has to restore. */
function whatIsShown() {
  const all = (selector, read) => Array.from(document.querySelectorAll(selector), read);
  const texts = (selector) => all(selector, (element) => element.textContent);
  return {
    choices: texts('.flame-bar [aria-pressed=true], [role=tab][aria-selected=true], .function-panel h2'),
    narrowings: texts('.lane [aria-pressed=true], .lane-heads [aria-pressed=true], .label-chip, [aria-label=Range]'),
    search: document.getElementById('search').value,
    figures: texts('.figure, [aria-label=Shown], .whereabouts'),
    depths: all('.flame .scroller', ({ scrollTop }) => Math.round(scrollTop / 19)),
    outlines: all('.outline.chosen', ({ offsetTop, style }) => [
      Math.round(offsetTop / 19),
      Math.round(Number.parseFloat(style.left)),
    ]),
    rows: texts('.tables tbody tr').slice(0, 3),
    chosenRow: all('tr[aria-selected=true]', (row) => row.ariaRowIndex),
  };
}

module.exports = { lostThings, whatIsShown };
