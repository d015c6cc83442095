// restify writes its name and then the route to Node's request. It shares `route` with Express, where that is watched.

const { IncomingMessage } = require('node:http');
const { requestOf } = require('./request.js');

/** @type {(route: any) => boolean} */
const isRouteOfRestify = (route) => typeof route?.chain?.run === 'function';

/** @type {import('../routes.js').Framework} */
const restify = {
  isListener: (_, source) => source.includes('._setupRequest(') && source.includes('._runPre('),
  watch: (patches) =>
    patches.onFirstSet(IncomingMessage.prototype, 'serverName', (req) => {
      if (typeof req.getRoute === 'function' && req._timeStart) requestOf(req)?.noteFramework();
    }),
};

module.exports = { isRouteOfRestify, restify };
