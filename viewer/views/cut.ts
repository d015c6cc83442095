// What a text keeps when it does not fit: the words that tell it from its neighbours, its end, and a whole position.

/** In the order in which they give way. */
export interface Piece {
  kind: 'spare' | 'shared' | 'end' | 'telling';
  text: string;
}

export type Others = readonly (string | null | undefined)[];

/** In characters. A text up to this long nearly always fits, so it is only divided at spaces. */
const SHORT = 24;
/** The most characters of an end that is no position. */
const END = 12;
/** The start of a text is always shown, and an ellipsis takes about as much room. */
const START = 3;

/** The `:line` or `:line:column` at the end. A part of one would read as another line. */
export const positionIn = (text: string): string => /(:\d+){1,2}$/.exec(text)?.[0] ?? '';

/** The start of a text, up to `length` but never into its position. */
export const startOf = (text: string, length = Infinity): string =>
  text.slice(0, Math.min(length, text.length - positionIn(text).length));

/** Where the text first differs from each of the others, latest first. */
function forksOf(text: string, others: Others): number[] {
  const forks = new Set<number>();
  for (const other of others) {
    if (!other || other === text) continue;
    let at = 0;
    while (at < text.length && text[at] === other[at]) at++;
    if (at >= START && at < text.length) forks.add(at);
  }
  return [...forks].sort((a, b) => b - a);
}

/** Few pieces, since each can leave an ellipsis. */
export function piecesOf(text: string, others: Others = []): Piece[] {
  const isShort = text.length <= SHORT;
  const words = text.matchAll(isShort ? / ?[^ ]+| /g : /[^\p{L}\d]?[\p{L}\d][\p{Ll}\d]{0,10}|./gsu);
  const edges = [...Array.from(words, ({ index }) => index), text.length];
  const hasPosition = positionIn(text) !== '';
  // The place is one piece, whatever is in it.
  const placeAt = hasPosition ? Math.max(0, text.lastIndexOf(' ')) : text.length;
  const forks = forksOf(text, others).filter((fork) => fork < placeAt);
  const pieces: Piece[] = [];
  let done = 0;
  const takeTo = (stop: number, kind: Piece['kind']) => {
    if (stop > done) pieces.push({ kind, text: text.slice(done, stop) });
    done = Math.max(done, stop);
  };
  const edgeFrom = (at: number) => edges.find((edge) => edge >= at) as number;
  const edgeUpTo = (at: number) => edges.findLast((edge) => edge <= at) as number;
  // The latest fork's word tells it from all that lack that word. Only the rest need an earlier one.
  const word = text.slice(edgeUpTo(forks[0]), edgeFrom(forks[0] + 1));
  const alike = forks.length > 1 ? others.filter((other) => other?.includes(word)) : [];
  const earlier = forksOf(text, alike).filter((fork) => fork < forks[0]);
  for (const fork of [...earlier.slice(0, 1), ...forks.slice(0, 1)]) {
    const start = edgeUpTo(fork);
    if (start - done > START + 1) takeTo(start, 'shared');
    takeTo(edgeFrom(fork + 1), 'telling');
  }
  if (done === 0) takeTo(hasPosition || isShort ? placeAt : edgeFrom(text.length - END), 'shared');
  // An end that all the others have too, such as a process's id, tells nothing.
  const isSpare = forks.length > 0 && !hasPosition && others.every((other) => other?.endsWith(text.slice(-END)));
  takeTo(text.length, isSpare ? 'spare' : 'end');
  return pieces;
}
