// A small Express app for the benchmarks of servers: a route that answers with JSON, and one that blocks for 130 ms.

/** @returns {import('node:http').RequestListener} */
function expressApp() {
  // @ts-expect-error Express has no types of its own.
  const app = require('express')();
  app.get('/users/:id', (/** @type {any} */ request, /** @type {any} */ response) => {
    response.json({ id: request.params.id, rows: Array.from({ length: 50 }, (_, row) => ({ row })) });
  });
  app.get('/block', function block(/** @type {unknown} */ _, /** @type {any} */ response) {
    for (const end = Date.now() + 130; Date.now() < end; );
    response.end();
  });
  return app;
}

module.exports = { expressApp };
