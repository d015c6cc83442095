const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const http2 = require('node:http2');
const net = require('node:net');
const { describe, test } = require('node:test');
const { measure } = require('..');

const SECRET = ['plum', 'cake'].join('');
const NONE = 'GET (no route)';
const ok = (_, res) => res.end();

const routesOf = ({ profile }) => profile.labels('route').flatMap(({ value }) => value ?? []);

function send(server, line) {
  const socket = net.connect(server.address().port, '127.0.0.1');
  socket.write(`${line.replaceAll('$', SECRET)} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n`);
  return socket.resume();
}

/** Each request is sent alone, to a server that was running before the recording. `$` stands for a secret. */
async function assertRoutes(listener, expected) {
  const server = listener instanceof http.Server ? listener : http.createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const found = {};
  try {
    for (const line of Object.keys(expected)) {
      const recording = await measure(() => once(send(server, line), 'close'), { requests: true });
      found[line] = routesOf(recording).join(' and ');
    }
  } finally {
    server.close();
  }
  assert.deepEqual(found, expected);
}

for (const name of ['express4', 'express']) {
  describe(name, () => {
    const express = require(name);
    const leaf = () => express.Router().get('/list', ok).get('/', ok);
    const quiet = () => express().set('env', 'test');

    test('mounts keep their patterns', () => {
      const app = quiet()
        .use('/:lang/content', leaf())
        .use('/users/:id', express.Router({ mergeParams: true }).use('/posts/:id', leaf()))
        .use('/mail/:to/', leaf())
        .use('/v1.0/:from-:to', leaf())
        .use(/^\/key\/[a-z]+/, leaf())
        .use(['/a/:x', '/b'], leaf())
        .use('/shops/:shop', express().use('/items', leaf()))
        .use(
          '/other/:id',
          require(name === 'express' ? 'express4' : 'express')
            .Router()
            .use('/:deep', leaf()),
        )
        .use(
          '/called/:id',
          (
            (router) => (req, res, next) =>
              setImmediate(router, req, res, next)
          )(leaf()),
        )
        .use('/passed/:id', leaf())
        .get('/passed/:id/on', ok)
        .get(['/one', '/two/:n'], ok);
      return assertRoutes(app, {
        'GET /en/content/list': 'GET /:lang/content/list',
        'GET /users/7/posts/7/list': 'GET /users/:id/posts/:id/list',
        'GET /MAIL/%61$%40b.c': 'GET /mail/:to',
        'GET /v1.0/$-$/list': 'GET /v1.0/:from-:to/list',
        'GET /key/$/list': 'GET /^\\/key\\/[a-z]+//list',
        'GET /a/$/list': 'GET (/a/:x|/b)/list',
        'GET /shops/$/items/list': 'GET /shops/:shop/items/list',
        'GET /other/$/$/list': 'GET /other/:id/:deep/list',
        'GET /called/$/list': 'GET /called/:id/list',
        'GET /passed/$/on': 'GET /passed/:id/on',
        'GET /two/$': 'GET (/one|/two/:n)',
      });
    });

    test('what reaches no route has no path', () => {
      const guarded = express.Router().param('id', (_, res) => res.sendStatus(403));
      const app = quiet()
        .use('/files', express.static(__dirname))
        .use('/auth/:token', ok)
        .use('/guarded/:org', guarded.get('/:id', ok))
        .get('/fails/:id', () => assert.fail());
      return assertRoutes(app, {
        'GET /reset/$': NONE,
        'PURGE /reset/$': 'PURGE (no route)',
        'OPTIONS /fails/$': 'OPTIONS (no route)',
        'GET /files/routes.test.js': NONE,
        'GET /auth/$': NONE,
        'GET /fails/$%zz': NONE,
        'GET /fails/$': 'GET /fails/:id',
        'GET /guarded/$/$': 'GET /guarded/:org/:id',
      });
    });
  });
}

test('Fastify knows the route before its hooks and validation', async () => {
  const app = require('fastify')();
  app.register(async (shop) => shop.get('/items/:item', async () => ''), { prefix: '/shops/:shop' });
  app.get('/guarded/:id', { onRequest: async (_, reply) => reply.code(401).send() }, async () => '');
  app.get(
    '/checked/:id',
    { schema: { params: { type: 'object', properties: { id: { type: 'integer' } } } } },
    () => '',
  );
  await assertRoutes((await app.ready()).server, {
    'GET /guarded/$': 'GET /guarded/:id',
    'GET /checked/$': 'GET /checked/:id',
    'GET /shops/$/items/$': 'GET /shops/:shop/items/:item',
    'GET /reset/$': NONE,
    'GET /guarded/$%zz': NONE,
  });
});

function koaApp() {
  const { Router } = require('@koa/router');
  const items = new Router().use((context, next) => context.query.stop ?? next()).get('/items/:item', () => {});
  return new (require('koa'))().use(new Router().use('/shops/:shop', items.routes()).routes());
}
const SHOP = { 'GET /reset/$': NONE, 'GET /shops/$/items/$': 'GET /shops/:shop/items/:item' };

test("Koa's middleware does not take the route", () =>
  assertRoutes(koaApp().callback(), { ...SHOP, 'GET /shops/$/items/$?stop=1': 'GET /shops/:shop/items/:item' }));

test("Hono's middleware does not take the route", async () => {
  const { Hono } = require('hono');
  const { getRequestListener } = require('@hono/node-server');
  const text = (c) => c.text('');
  const shop = new Hono().onError((_, c) => text(c)).use((_, next) => next());
  const app = new Hono()
    .get('*', require('hono/etag').etag())
    .route('/shops/:shop', shop.all('/items/:item', text))
    .get('/pages/:id', (c, _next) => text(c))
    .get('/pages/*', text);
  const pages = { 'GET /pages/$': 'GET /pages/:id', 'HEAD /pages/$/$': 'HEAD /pages/*' };
  await assertRoutes(getRequestListener(app.fetch), { ...SHOP, ...pages });
  await assertRoutes(
    getRequestListener((request) => shop && app.fetch(request)),
    SHOP,
  );
});

test("a framework is found behind the program's own listener", async () => {
  const hosts = new Map([['a', koaApp().callback().bind(null)]]);
  await assertRoutes((req, res) => hosts.get(req.headers.host)(req, res), SHOP);
});

test('a request that is aborted, or open at the end, has no path', async () => {
  const app = require('express')();
  const server = http.createServer((req, res) => req.headers.never && app(req, res));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  let [open, unanswered] = [];
  async function client() {
    const aborted = send(server, 'PUT /reset/$');
    const [, res] = await once(server, 'request');
    aborted.destroy();
    await once(res, 'close');
    open = send(server, 'GET /reset/$');
    [, unanswered] = await once(server, 'request');
  }
  const recording = await measure(client, { requests: true });
  open.destroy();
  await once(unanswered, 'close');
  server.close();
  assert.deepEqual(routesOf(recording).sort(), [NONE, 'PUT (no route)']);
});

test('HTTP/2 has routes, and stores no method that a client made up', async () => {
  const server = http2.createServer(koaApp().callback());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const session = http2.connect(`http://127.0.0.1:${server.address().port}`);
  const ask = (headers) => once(session.request(headers).resume().end(), 'close');
  const client = () => Promise.all([ask({ ':path': '/shops/a/items/b' }), ask({ ':method': SECRET, ':path': '/a' })]);
  const recording = await measure(client, { requests: true });
  session.close();
  server.close();
  assert.deepEqual(routesOf(recording).sort(), ['(other) (no route)', 'GET /shops/:shop/items/:item']);
});

test("a server whose emit was taken before we came, as an APM's is, has routes", () => {
  const server = http.createServer(ok);
  server.emit = server.emit.bind(server);
  return assertRoutes(server, { 'GET /cart': 'GET /cart', [`GET /a/${'b'.repeat(190)}$1234`]: 'GET /a/*' });
});

test('a bare server keeps names of routes, and no token or person', () => {
  const handlers = { '/users/me': ok };
  const listener = (req, res) => (req.url === '/token/refresh' ? ok : (handlers[req.url] ?? ok))(req, res);
  const kept = ['/users/me', '/token/refresh', '/api/v2/getUserOrders', '/.well-known/jwks.json', '/2fa/i18n/'];
  const tokens = [
    'XkQpLmZtRwYbNcVdHsJf',
    'aB3xK9',
    'deadbeefcafe',
    'qzkxvbwtrplm',
    'eyJhbGciOiJIUzI.eyJzdWIiOiJ.SflKxwRJ',
  ];
  const people = ['Jane%20Doe', 'jane%2540x.org', '@jane', 'jane+doe'];
  return assertRoutes(listener, {
    ...Object.fromEntries(kept.map((path) => [`GET ${path}`, `GET ${path}`])),
    ...Object.fromEntries([...tokens, ...people].map((it) => [`GET /s/${it}`, 'GET /s/:id'])),
    'GET /users/$/orders': 'GET /users/:id/orders',
    'GET /reset-password/$': 'GET /reset-password/:id',
  });
});

test("a cache by path does not pass for a bare server's routes", () => {
  const cache = new Map([[`/users/${SECRET}`, { age: 1 }]]);
  return assertRoutes((req, res) => res.end(String(cache.has(req.url))), { 'GET /users/$': 'GET /users/:id' });
});

test('what an unknown router takes for parameters is not kept', () => {
  function listener(req, res) {
    req.params = {};
    req.params.shop = req.url.split('/')[2];
    res.end();
  }
  return assertRoutes(listener, { 'GET /shops/$/items': 'GET /shops/:id/items' });
});

test("hapi's routes are read from its own request", () => {
  class Request {
    static generate = (_, req, res) => new Request(req, res);
    constructor(req, res) {
      this.raw = { req, res };
      this.route = { method: '_special', path: '/{p*}' };
    }
    _lookup() {
      if (this.raw.req.url.startsWith('/shops/')) this.route = { method: 'get', path: '/shops/{shop}' };
    }
    async _execute() {
      this._lookup(await null);
      this.raw.res.end();
    }
  }
  function dispatch(req, res) {
    Request.generate(this.root, req, res)._execute();
  }
  return assertRoutes(dispatch, { 'GET /shops/$': 'GET /shops/{shop}', 'GET /$': NONE });
});

test("restify's routes are read from Node's request", () => {
  function handle(req, res) {
    Object.assign(req, { getRoute() {}, _timeStart: process.hrtime(), serverName: 'restify', params: {} });
    if (req.url.startsWith('/shops/')) req.route = { path: '/shops/:shop', chain: { run() {} } };
    res.end();
  }
  return assertRoutes(handle, { 'GET /shops/$': 'GET /shops/:shop', 'GET /$': NONE });
});

test('every patch is undone, and none is on Object.prototype', async () => {
  const [app, koa] = [require('express')().get('/', ok), koaApp()];
  const patched = [app.router.stack[0], koa.context].map(Object.getPrototypeOf);
  patched.push(http.IncomingMessage.prototype, http.ServerResponse.prototype, net.Server.prototype, Object.prototype);
  const look = () => patched.map(Object.getOwnPropertyDescriptors);
  const before = look();
  await assertRoutes(koa.callback(), SHOP);
  let during;
  app.get('/look', (_, res) => {
    during = look();
    res.end();
  });
  await assertRoutes(app, { 'GET /look': 'GET /look' });
  assert.deepEqual([look(), during.at(-1)], [before, before.at(-1)]);
});

describe('Next.js', () => {
  const META = Symbol.for('NextInternalRequestMeta');
  const matchOf = (pathname) => ({ definition: { pathname } });

  /** Adds to a request what Next's router and renderer do, in their order. */
  async function handle(req, res) {
    const add = (more) => (req[META] = Object.assign(req[META] ?? {}, more));
    await null;
    add({ initURL: req.url });
    add({ invokePath: '', invokeOutput: '' });
    if (req.url.startsWith('/_next/')) return res.end();
    add({ invokePath: req.url });
    if (req.url.startsWith('/product/')) add({ invokeOutput: '/product/[slug]' });
    else if (req.url.startsWith('/blog/')) add({ match: matchOf('/blog/[post]') });
    else add({ invokeStatus: 404 });
    if (!req.url.startsWith('/blog/')) add({ match: matchOf('/_not-found') });
    res.end();
  }
  const routes = { 'GET /product/$': 'GET /product/[slug]', 'POST /blog/$?a=$': 'POST /blog/[post]' };

  test('routes are patterns, and no path is kept', () =>
    assertRoutes(handle, { ...routes, 'GET /$': NONE, 'GET /_next/static/$.js': NONE }));

  test('its pattern replaces that of the server around it', () =>
    assertRoutes(require('express')().all('/*all', handle), routes));
});
