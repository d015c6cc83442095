// hapi makes a request of its own, whose route is a special one until its router has found another.

const { memberOf, variablesOf } = require('./closures.js');
const { requestOf } = require('./request.js');

/**
 * @param {any} own hapi's request.
 * @param {any} route
 */
function noteRoute(own, route) {
  const request = requestOf(own.raw?.req);
  if (request && typeof route?.path === 'string' && route.method !== '_special') request.pattern = route.path;
}

/** @type {import('../routes.js').Framework} */
const hapi = {
  isListener: (_, source) => source.includes('.generate(this.root,') && source.includes('._execute()'),
  adopt(listener, patches) {
    const prototypes = variablesOf(listener).map(([, value]) => memberOf(value, 'prototype'));
    const prototype = prototypes.find((it) => memberOf(it, '_execute') && memberOf(it, '_lookup'));
    patches.onEverySet(prototype, 'route', noteRoute);
  },
};

module.exports = { hapi };
