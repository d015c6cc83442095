const PIECE_LENGTH = 1 << 20;
const NUMBERS_AT_ONCE = 1 << 16;

/**
 * Yields `JSON.stringify(data)` in pieces, since a raw profile can be longer than V8's longest string.
 * @param {object} data A plain object, whose bulk is in the arrays among its members.
 * @returns {Generator<string>}
 */
function* jsonPieces(data) {
  let piece = '{';
  let separator = '';
  for (const [key, value] of Object.entries(data)) {
    const opening = Array.isArray(value) ? '[' : JSON.stringify(value);
    if (opening === undefined) continue;
    piece += `${separator}${JSON.stringify(key)}:${opening}`;
    separator = ',';
    if (!Array.isArray(value)) continue;
    // Nodes are written one by one, because a single `data:` URL can take megabytes.
    const step = typeof value[0] === 'number' ? NUMBERS_AT_ONCE : 1;
    for (let at = 0; at < value.length; at += step) {
      piece += (at > 0 ? ',' : '') + JSON.stringify(value.slice(at, at + step)).slice(1, -1);
      if (piece.length < PIECE_LENGTH) continue;
      yield piece;
      piece = '';
    }
    piece += ']';
  }
  yield `${piece}}`;
}

module.exports = { jsonPieces };
