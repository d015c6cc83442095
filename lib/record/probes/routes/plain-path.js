// What stands for the route on a server without a framework.

/** A number or a date, three digits anywhere, a long token with a digit, a hash, or an e-mail address. */
const ID = /^[\d.,:-]*\d$|(?:\d\D*){3}|^(?=.*\d)(?:[\w=+%-]{16,}|[\da-f]{6,})$|.(?:@|%40)/i;
/** Only a segment with one of these characters can be an id. */
const MAY_BE_ID = /(?<![^/])[^/\d@]*[\d@][^/]*/g;
const NUMBERS = /\/\d+(?=\/|$)/g;
const LONGEST_PATH = 200;

/** @param {string} url */
function pathOf(url) {
  const absolute = url.startsWith('/') ? url : url.replace(/^[\w+.-]+:\/\/[^/?#]*\/?/, '/');
  const end = absolute.search(/[?#;]/);
  return end < 0 ? absolute : absolute.slice(0, end);
}

/** @param {string} url */
function foldedPath(url) {
  const whole = pathOf(url);
  // A segment that is cut may no longer look like the id that it is.
  const short = whole.length > LONGEST_PATH ? `${whole.slice(0, whole.lastIndexOf('/', LONGEST_PATH) + 1)}*` : whole;
  const path = short.replace(NUMBERS, '/:id');
  return /[\d@]/.test(path) ? path.replace(MAY_BE_ID, (segment) => (ID.test(segment) ? ':id' : segment)) : path;
}

module.exports = { foldedPath };
