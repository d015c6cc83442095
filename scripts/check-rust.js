// Stops a build with one line if Rust is missing or older than `rust-version` in Cargo.toml. Cargo's own check lists
// every crate that needs a newer Rust, and a Cargo from before the 2024 edition cannot read the manifest at all.

const { spawnSync } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');

const PACKAGE = join(__dirname, '..');
const [, needed] = /^rust-version = "(.+)"/m.exec(readFileSync(join(PACKAGE, 'Cargo.toml'), 'utf8')) ?? [];
const { stdout } = spawnSync(process.env.RUSTC ?? 'rustc', ['--version'], { cwd: PACKAGE, encoding: 'utf8' });
const [, found] = /^rustc (\d+\.\d+\.\d+)/.exec(stdout ?? '') ?? [];

if (!found || found.localeCompare(needed, 'en', { numeric: true }) < 0) {
  const advice = found ? `this is ${found}. Run "rustup update".` : 'none was found. Install it from https://rustup.rs';
  console.error(`cpuprof-native needs Rust ${needed} or later to build, and ${advice}`);
  process.exit(1);
}
