const fs = require('node:fs');
const { join, resolve } = require('node:path');
const { writeOutput } = require('../../output/files.js');
const { usageError } = require('../parse.js');
const { printPath } = require('../results.js');

const PAGE = join(__dirname, '../../../dist/viewer.html');

/** @type {import('../cpuprof.js').Command} */
module.exports = {
  name: 'viewer',
  usage: 'cpuprof viewer [options]',
  about: 'Write a page on which profiles can be dropped, and open it',
  flags: ['filename', 'no-open'],
  examples: ['cpuprof viewer -n -f viewer.html'],
  async main(operands, options) {
    if (operands.length > 0) throw usageError('viewer takes no input: drop it on the page, or use "cpuprof report"');
    if (!fs.existsSync(PAGE)) {
      const remedy = 'Run "rustup target add wasm32-unknown-unknown", and build or install the package again';
      throw new Error(`this copy was built without the viewer, since its Rust had no WebAssembly target. ${remedy}`);
    }
    const path = writeOutput(resolve(options.filename ?? 'cpuprof-viewer.html'), '.html', [fs.readFileSync(PAGE)]);
    if (!options['no-open']) require('../../output/open.js').openInBrowser(path);
    printPath(path);
  },
};
