/** On a request of Node's: its IncomingRequest. */
const REQUEST = Symbol.for('cpuprof-native.request');

/**
 * @param {any} req
 * @returns {import('../routes.js').IncomingRequest | undefined}
 */
const requestOf = (req) => req?.[REQUEST];

module.exports = { REQUEST, requestOf };
