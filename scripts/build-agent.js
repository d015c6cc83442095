// Bundles the script that `attach` sends to its target, which cannot read this package's files.

const { join } = require('node:path');

require('esbuild').buildSync({
  entryPoints: [join(__dirname, '../lib/attach/agent.js')],
  outfile: join(__dirname, '../dist/agent.js'),
  bundle: true,
  platform: 'node',
  target: 'node20.12',
  // The agent is given the addon's path, and takes no imports.
  external: ['*.node', './no-binary.js', './probes/imports.js'],
  minifyWhitespace: true,
});
