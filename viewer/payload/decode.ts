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
  const readRuns = () => new Uint32Array(header.labels?.length ? 2 * reader.varint() : 0).map(() => reader.varint());
  return { header, ...tree, threads: threads.map((thread) => ({ ...thread, labelRuns: readRuns() })) };
}
