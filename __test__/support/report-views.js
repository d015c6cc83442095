// Made-up recordings with labels, imports, stalls and tiers. Each sample lasts a millisecond.
const { analyze } = require('../..');
const { recording } = require('./report');

/** A recording that starts with its first sample, and has our stored member. */
function stored(runs, member) {
  const data = recording(runs);
  data.timeDeltas[0] = 0;
  data.endTime -= 1000;
  return analyze({ ...data, x_cpuprof: { version: 2, lastDuration: 1000, ...member } }, { root: '/shop' });
}

const SERVED = [
  [['main', 'render'], 80],
  [['(idle)'], 25],
  [['main'], 10],
  [['main', 'parse'], 30],
  [['main'], 5],
];

function served() {
  const sets = [{}, { route: 'GET /report', tenant: 'a' }, { route: 'GET /user <b>' }];
  const counts = [
    [1, 'route', 2],
    [2, 'route', 4],
  ];
  return stored(SERVED, { labels: { sets, runs: [80, 1, 25, 0, 40, 2, 5, 0], counts } });
}

function started() {
  const module = (file, parent, ms) => ({
    file: `/shop/${file}`,
    package: file.includes('yaml') ? 'yaml' : '(app)',
    parent: parent && `/shop/${parent}`,
    self: ms * 1000,
  });
  const imports = [
    module('main.js', null, 10),
    module('config.js', 'main.js', 6),
    module('defaults.js', 'config.js', 4),
    module('node_modules/yaml/index.js', 'main.js', 20),
    module('node_modules/yaml/lexer.js', 'node_modules/yaml/index.js', 60),
  ];
  return stored([[['main'], 100]], { imports });
}

/** A file of `watch`. */
function stalled(name, ms, isUnfinished = false, stalledAt = undefined) {
  const runs = [
    [['(idle)'], 10],
    [['main', name], ms],
  ];
  return stored(runs, {
    stalledAt,
    spans: [[isUnfinished ? '(unfinished stall)' : '(stall)', 10_000, (10 + ms) * 1000]],
  });
}

function tiered() {
  const code = (start, text, shared, mark) => `code-creation,JS,10,0,${start},16,${text},${shared},${mark}`;
  const stacks = ['0x101', '0x201', '0x201', ...Array(6).fill('0x301'), '0x101', '0x101'];
  const log = [
    'v8-version,11,3,244,8,-node.38,0',
    code('0x100', 'main /app/a.js:1:14', '0xe00', '~'),
    code('0x200', 'work /app/a.js:5:14', '0xf00', '~'),
    code('0x300', 'work /app/a.js:5:14', '0xf00', '*'),
    ...stacks.map((pc, index) => `tick,${pc},${(index + 1) * 1000},0,0x0,0`),
    ...Array(2).fill('code-deopt,9500,64,0x300,-1,9,deopt-eager,</app/a.js:6:3>,wrong map'),
  ];
  return analyze(Buffer.from(`${log.join('\n')}\n`), { root: '/app' });
}

module.exports = { served, stalled, started, tiered };
