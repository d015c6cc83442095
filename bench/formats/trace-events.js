// Begin, end and complete events, as `tsc --generateTrace` writes them.

const { appendFileSync, writeFileSync } = require('node:fs');

/** @param {number} index */
function eventsOfFile(index) {
  const [ts, path] = [index * 1000 + 0.125, `/work/shop/packages/cart/src/components/file${index % 5000}.ts`];
  const common = { pid: 1, tid: 1, cat: 'check' };
  const inner = ['checkExpression', 'checkVariableDeclaration', 'structuredTypeRelatedTo'].map((name, depth) => {
    const args = { kind: 214, pos: index % 9000, end: (index % 9000) + 80, path };
    return { ...common, ph: 'X', ts: ts + 300 - depth * 100, name, dur: 100.5 + depth * 200, args };
  });
  const edge = { ...common, name: 'checkSourceFile', args: { path } };
  return [{ ...edge, ph: 'B', ts }, ...inner, { ...edge, ph: 'E', ts: ts + 900 }];
}

/**
 * @param {string} path
 * @param {number} bytes
 */
function generate(path, bytes) {
  writeFileSync(path, '[{"name":"thread_name","args":{"name":"Main"},"cat":"__metadata","ph":"M","pid":1,"tid":1}');
  for (let size = 0, file = 0; size < bytes; ) {
    const events = Array.from({ length: 500 }, () => eventsOfFile(file++)).flat();
    const text = events.map((event) => `,\n${JSON.stringify(event)}`).join('');
    appendFileSync(path, text);
    size += text.length;
  }
  appendFileSync(path, '\n]\n');
}

module.exports = { name: 'Trace without samples', extension: 'json', generate };
