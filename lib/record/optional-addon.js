/**
 * Recording works where the addon is missing, less what only the addon can do.
 * @template T
 * @param {(addon: import('../addon.js').Addon) => T} use
 */
function withAddon(use) {
  try {
    return require('../addon.js').native(use);
  } catch {
    return undefined;
  }
}

module.exports = { withAddon };
