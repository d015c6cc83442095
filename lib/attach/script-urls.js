// A page's scripts and a worker's URL can carry a token in their query, or be their own code.

/** @param {string} url */
const publicUrl = (url) => (url.startsWith('data:') ? 'data:' : url.replace(/[?#].*/s, ''));

/**
 * Takes the queries out of the URLs of a page's scripts. Scripts that differ only by theirs get a number in its place.
 * @param {Pick<import('../../index.js').RawProfile['nodes'][0], 'callFrame'>[]} nodes
 * @param {(Record<string, string> | undefined)[]} tables Each goes by a script's URL.
 */
function dropQueries(nodes, tables) {
  const urls = new Set(nodes.map(({ callFrame }) => callFrame.url));
  /** @type {Map<string, string>} */
  const renamed = new Map();
  for (const url of [...urls].filter((it) => /^https?:.*[?#]/.test(it))) {
    let name = publicUrl(url);
    for (let number = 2; urls.has(name); number++) name = `${publicUrl(url)}?${number}`;
    urls.add(name);
    renamed.set(url, name);
    for (const table of tables) {
      if (table?.[url] === undefined) continue;
      table[name] = table[url];
      delete table[url];
    }
  }
  for (const { callFrame } of nodes) callFrame.url = renamed.get(callFrame.url) ?? callFrame.url;
}

module.exports = { dropQueries, publicUrl };
