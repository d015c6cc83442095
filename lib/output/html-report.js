const { join, sep } = require('node:path');
const { json, native } = require('../addon.js');
const { reportOptions } = require('../arguments.js');

/** @import * as api from '../../index.js' */

const VIEWER = join(__dirname, '../../dist/viewer.json');

/**
 * @param {string} root
 * @param {api.ReportOptions} [options]
 */
function pageSettings(root, options) {
  const { sources = true } = reportOptions(options);
  return { viewer: VIEWER, options: { root: root.replaceAll(sep, '/'), sources } };
}

/**
 * @param {string} title
 * @param {{ handle: { reportPayload(options: string): Buffer }, origin: { root: string } }} parts
 * @param {api.ReportOptions} [options]
 */
function pageOf(title, { handle, origin }, options) {
  const encoded = json(pageSettings(origin.root, options).options);
  return [native((addon) => addon.reportPage(VIEWER, title, handle.reportPayload(encoded)))];
}

/**
 * A page that switches between the metrics of one input. It opens on the first.
 * @param {api.Profile[]} profiles
 * @param {api.ReportOptions} [options]
 */
function pageOfMetrics(profiles, options) {
  const parts = profiles.map(require('../profile/profile.js').partsOf);
  const [handles, encoded] = [
    parts.map(({ handle }) => handle),
    json(pageSettings(parts[0].origin.root, options).options),
  ];
  return [native((addon) => addon.pageOfMetrics(VIEWER, handles, encoded))];
}

module.exports = { pageOf, pageOfMetrics, pageSettings };
