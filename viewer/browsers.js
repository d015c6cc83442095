// What the builds of the report and of the viewer's page both tell a browser.

const { createHash } = require('node:crypto');

const TARGETS = ['chrome111', 'firefox113', 'safari16.4'];

/**
 * The source of a content security policy that allows just this script or style.
 * @param {string} text
 */
const allow = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

module.exports = { TARGETS, allow };
