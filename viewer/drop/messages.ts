// What the page and its worker tell each other.

/** A file with its path from the drop, such as `out/run-1/thread-0.cpuprofile`. */
export interface Entry {
  path: string;
  file: Blob;
}

export interface Job {
  engine: WebAssembly.Module;
  viewer: unknown;
  /** Without it, the job is a rehearsal. */
  head?: Entry[];
  base?: Entry[];
}

export type News = { read: number } | { report: Blob } | { refusal: string; isLimit: boolean };

/** From the report's frame: what was dropped on it, or the address at which to show it afresh. */
export type FrameNews = { entries: Entry[] } | { reopen: string };
