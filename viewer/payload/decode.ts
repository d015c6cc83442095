// Reads what src/export/payload.rs writes.
import type { Header, Payload, Thread, ThreadHeader } from './types';

class Reader {
  private at = 0;
  private readonly view: DataView;

  constructor(private readonly bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Unsigned LEB128. It multiplies because a shift would wrap at 32 bits. */
  varint(): number {
    let byte = this.bytes[this.at++];
    let value = byte & 127;
    for (let weight = 128; byte > 127; weight *= 128) {
      byte = this.bytes[this.at++];
      value += (byte & 127) * weight;
    }
    return value;
  }

  zigzag(): number {
    const value = this.varint();
    return (value >>> 1) ^ -(value & 1);
  }

  float(): number {
    this.at += 8;
    return this.view.getFloat64(this.at - 8, true);
  }

  text(): string {
    const length = this.varint();
    this.at += length;
    return new TextDecoder().decode(this.bytes.subarray(this.at - length, this.at));
  }
}

/** A node is the climb from the node before to its parent, then its rank among the callees of that function. */
function readTree(reader: Reader, header: Header): Pick<Payload, 'parent' | 'fn'> {
  const parent = new Uint32Array(header.nodeCount);
  const fn = new Uint32Array(header.nodeCount);
  const calleesOf = header.functions.name.map((): number[] => []);
  for (let node = 1; node < fn.length; node++) {
    let caller = node - 1;
    for (let climb = reader.varint(); climb > 0; climb--) caller = parent[caller];
    const callees = calleesOf[fn[caller]];
    const rank = reader.varint();
    if (rank === callees.length) callees.push(reader.varint());
    parent[node] = caller;
    fn[node] = callees[rank];
  }
  return { parent, fn };
}

function readNodes(reader: Reader, count: number): Uint32Array {
  const nodes = new Uint32Array(count);
  for (let i = 0, node = 0; i < count; i++) {
    node += reader.zigzag();
    nodes[i] = node;
  }
  return nodes;
}

function readTimes(reader: Reader, { start, count, wholeDurations }: ThreadHeader): Float64Array {
  const times = new Float64Array(count + 1);
  times[0] = start;
  for (let i = 0; i < count; i++) times[i + 1] = times[i] + (i < wholeDurations ? reader.varint() : reader.float());
  return times;
}

function readThread(reader: Reader, thread: ThreadHeader): Omit<Thread, 'labelRuns'> {
  const nodes = readNodes(reader, thread.count);
  const times = readTimes(reader, thread);
  const repeats = thread.repeats ? new Float64Array(thread.count).map(() => reader.varint()) : null;
  return { name: thread.name, timeline: thread.timeline, nodes, times, repeats };
}

export function decode(bytes: Uint8Array): Payload {
  const reader = new Reader(bytes);
  const header: Header = JSON.parse(reader.text());
  const tree = readTree(reader, header);
  const threads = header.threads.map((thread) => readThread(reader, thread));
  const labelled = withLabelRuns(reader, header, threads);
  return {
    header,
    ...tree,
    threads: labelled.map((thread, index) => withClocks(reader, thread, header.threads[index])),
  };
}

function withClocks(reader: Reader, thread: Thread, { clocks, count }: ThreadHeader): Thread {
  const column = () => new Float64Array(count).map(() => reader.varint());
  return clocks ? { ...thread, clocks: { ...clocks, blocked: column(), starved: column() } } : thread;
}

function withLabelRuns(reader: Reader, header: Header, threads: Omit<Thread, 'labelRuns'>[]): Thread[] {
  return threads.map((thread) => {
    const runs = new Uint32Array(2 * reader.varint()).map(() => reader.varint());
    return { ...thread, labelRuns: header.labels?.length ? runs : new Uint32Array() };
  });
}

/** The same samples without their time off the core, which gathers into gaps. */
function readOnCore(reader: Reader, { clocks, ...timed }: Thread, { start, count }: ThreadHeader): Thread {
  const nodes = new Uint32Array(count);
  const times = new Float64Array(count + 1);
  times[0] = start;
  for (let i = 0, at = 0; i < timed.nodes.length; i++, at++) {
    const code = reader.varint();
    if (code % 2 === 1) times[++at] = timed.times[i];
    const offCore = clocks ? clocks.blocked[i] + clocks.starved[i] : 0;
    nodes[at] = timed.nodes[i];
    times[at + 1] = times[at] + (code < 2 ? 0 : Math.max(0, Math.round(timed.times[i + 1] - timed.times[i]) - offCore));
  }
  return { ...timed, nodes, times };
}

/** The payload of the metric `cpu` holds only what differs from that of time. */
export function decodeCpu(bytes: Uint8Array, timed: Payload): Payload {
  const reader = new Reader(bytes);
  const header: Header = { ...timed.header, ...JSON.parse(reader.text()) };
  for (const [key, rows = []] of Object.entries(header.listings)) {
    const id = Number(key);
    const selfOf = new Map(rows.map((row) => [row.line, row.self]));
    const withSource = timed.header.listings[id]?.map((row) => ({ ...row, self: selfOf.get(row.line) ?? 0 }));
    if (withSource) header.listings[id] = withSource;
  }
  const threads = timed.threads.map((thread, index) => readOnCore(reader, thread, header.threads[index]));
  return { ...timed, header, timed: timed.threads, threads: withLabelRuns(reader, header, threads) };
}
