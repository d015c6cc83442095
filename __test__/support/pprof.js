// Reads pprof's profile.proto, by the field numbers of its specification.

const { gunzipSync } = require('node:zlib');

function varints(bytes) {
  const reader = {
    at: 0,
    next() {
      for (let value = 0, scale = 1; ; scale *= 128) {
        const byte = bytes[reader.at++];
        value += (byte & 127) * scale;
        if (!(byte & 128)) return value;
      }
    },
  };
  return reader;
}

/** For each field's number, its values: numbers, or bytes. */
function fieldsOf(bytes) {
  const fields = Array.from({ length: 16 }, () => []);
  for (const reader = varints(bytes); reader.at < bytes.length; ) {
    const [key, value] = [reader.next(), reader.next()];
    const isBytes = key % 8 === 2;
    fields[key >> 3].push(isBytes ? bytes.subarray(reader.at, reader.at + value) : value);
    if (isBytes) reader.at += value;
  }
  return fields;
}

function unpack(bytes) {
  const values = [];
  for (const reader = varints(bytes); reader.at < bytes.length; ) values.push(reader.next());
  return values;
}

function readPprof(gzipped) {
  const profile = fieldsOf(gunzipSync(gzipped));
  const strings = profile[6].map(String);
  const text = ([index = 0]) => strings[index];
  const byId = (messages) => new Map(messages.map(fieldsOf).map((fields) => [fields[1][0], fields]));
  const [locations, functions] = [byId(profile[4]), byId(profile[5])];
  const pairs = (messages) => messages.map(fieldsOf).map((fields) => [text(fields[1]), text(fields[2])]);
  const frameAt = (id) => {
    const line = fieldsOf(locations.get(id)[4][0]);
    const fn = functions.get(line[1][0]);
    return { name: text(fn[2]), file: text(fn[4]) || null, line: line[2][0] ?? null, column: line[3][0] ?? null };
  };
  const samples = profile[2].map(fieldsOf).map((sample) => ({
    stack: unpack(sample[1][0]).map(frameAt).reverse(),
    values: unpack(sample[2][0]),
    labels: Object.fromEntries(pairs(sample[3])),
  }));
  return { strings, types: pairs(profile[1]), samples };
}

module.exports = { readPprof };
