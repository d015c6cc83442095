// A server that answers many short requests, and once rebuilds its cache in one go. It calls itself, then stops.

const http = require('node:http');

function checksum(rounds) {
  let sum = 0;
  for (let round = 0; round < rounds; round++) sum = (sum * 31 + round) % 1_000_003;
  return sum;
}

function rebuildCache() {
  const entries = Array.from({ length: 150_000 }, (_, index) => `${checksum(20 + (index % 50))}:${index}`);
  return new Set(entries.sort());
}

function handleRequest(_request, response) {
  response.end(String(checksum(500_000)));
}

const server = http.createServer(handleRequest).listen(0, '127.0.0.1', async () => {
  setTimeout(() => rebuildCache(), 300);
  for (let count = 0; count < 100; count++) {
    await new Promise((done) =>
      http.get({ host: '127.0.0.1', port: server.address().port }, (reply) => reply.resume().on('end', done)),
    );
    await new Promise((done) => setTimeout(done, 4));
  }
  server.close();
});
