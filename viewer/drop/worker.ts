// Runs the engine off the page's thread, for one job.
import type { Entry, Job, News } from './messages';
import { madeUpProfile } from './rehearsal';

interface Engine {
  memory: WebAssembly.Memory;
  make_room(length: number): void;
  message_start(): number;
  message_length(): number;
  answer(): number;
}

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/** Each read of a file is a call to another process, so the engine's small ones are served from a larger one. */
const WINDOW_BYTES = 16 << 20;
/** A small read elsewhere is only a look, at a file's start or end. */
const LOOK_BYTES = 128 << 10;

const tell = (news: News) => postMessage(news);

function readerOf(files: Blob[]) {
  const all = files.reduce((sum, { size }) => sum + size, 0);
  let held = { index: -1, start: 0, bytes: new Uint8Array() };
  let done = 0;
  return (index: number, offset: number, length: number): Uint8Array => {
    const end = Math.min(offset + Math.min(length, WINDOW_BYTES), files[index].size);
    if (offset >= end) return new Uint8Array();
    if (held.index !== index || offset < held.start || end > held.start + held.bytes.length) {
      const part = files[index].slice(offset, offset + (length < LOOK_BYTES ? LOOK_BYTES : WINDOW_BYTES));
      held = { index, start: offset, bytes: new Uint8Array(new FileReaderSync().readAsArrayBuffer(part)) };
      done += part.size;
      tell({ read: Math.min(1, done / all) });
    }
    return held.bytes.subarray(offset - held.start, end - held.start);
  };
}

const sideOf = (entries: Entry[], first: number) => ({
  first,
  files: entries.map(({ path, file }) => [path, file.size]),
});

function run({ engine: module, viewer, head = [madeUpProfile()], base }: Job): News {
  const readPart = readerOf([...head, ...(base ?? [])].map(({ file }) => file));
  // Addresses from 2 GB on arrive as negative numbers.
  const bytesAt = (start: number, length: number) => new Uint8Array(engine.memory.buffer, start >>> 0, length >>> 0);
  function read(index: number, into: number, length: number, offset: number): number {
    try {
      const part = readPart(index, offset, length >>> 0);
      bytesAt(into, part.length).set(part);
      return part.length;
    } catch {
      return -1;
    }
  }
  const engine = new WebAssembly.Instance(module, { page: { read } }).exports as unknown as Engine;
  const message = () => bytesAt(engine.message_start(), engine.message_length());
  const request = { viewer, head: sideOf(head, 0), base: base && sideOf(base, head.length) };
  const encoded = new TextEncoder().encode(JSON.stringify(request));
  engine.make_room(encoded.length);
  message().set(encoded);
  const status = engine.answer();
  if (status === 0) return { report: new Blob([message()], { type: 'text/html' }) };
  return { refusal: new TextDecoder().decode(message()), isLimit: status === 2 };
}

self.onmessage = ({ data }: MessageEvent<Job>) => {
  try {
    tell(run(data));
  } catch {
    // An allocation that fails stops the engine without a word.
    tell({ refusal: 'the browser could not finish this, most likely for lack of memory', isLimit: true });
  }
};
