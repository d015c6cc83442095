// Loading a preload starts a recording. It exports nothing.
export {};
