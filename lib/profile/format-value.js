const { json, native } = require('../addon.js');
const { check, is } = require('../arguments.js');

/**
 * @param {number} value
 * @param {import('../../index.js').Unit} [unit]
 */
function formatValue(value, unit = 'milliseconds') {
  check('value', value, is.finite);
  check('unit', unit, is.oneOf('milliseconds', 'bytes', 'none'));
  return native((addon) => addon.formatValue(value, json(unit)));
}

module.exports = { formatValue };
