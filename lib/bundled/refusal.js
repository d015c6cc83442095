const { codedError } = require('../errors.js');

/** @param {string} what */
const needsPackage = (what) =>
  codedError(
    'CPUPROF_NO_BINARY',
    `${what} does not work from inside a bundle, which holds only label() and mark(). Mark cpuprof-native as external (esbuild: --external:cpuprof-native; webpack: externals), and install it beside the bundle.`,
  );

module.exports = { needsPackage };
