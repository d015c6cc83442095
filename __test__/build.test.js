// The checks that stand before a build and before packing.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { PACKAGE, project } = require('./support/cli');

const copyOf = (path) => ({ [path]: fs.readFileSync(join(PACKAGE, path)) });

function checkRust(version) {
  const folder = project({ ...copyOf('scripts/check-rust.js'), 'Cargo.toml': 'rust-version = "1.95"\n' });
  if (version) fs.writeFileSync(join(folder, 'rustc'), `#!/bin/sh\necho rustc ${version}\n`, { mode: 0o755 });
  const env = { ...process.env, RUSTC: join(folder, 'rustc') };
  const { status, stderr } = spawnSync(process.execPath, ['scripts/check-rust.js'], { cwd: folder, env });
  return `${status} ${stderr}`;
}

test('an old or missing Rust gets one line', { skip: process.platform === 'win32' }, () => {
  assert.match(checkRust('1.94.1'), /^1 .*needs Rust 1\.95 or later.*this is 1\.94\.1.*\n$/);
  assert.match(checkRust(), /^1 .*needs Rust 1\.95 or later.*none was found.*\n$/);
  for (const version of ['1.95.0', '1.100.0-nightly']) assert.equal(checkRust(version), '0 ');
});

test('the quick build is not packed', () => {
  const built = { 'dist/viewer.json': '', 'dist/agent.js': '', 'dist/cpuprof.node': '', 'dist/quick-build': '' };
  const cwd = project({ ...copyOf('scripts/tarball.js'), ...copyOf('package.json'), ...built });
  const { status, stderr } = spawnSync(process.execPath, ['scripts/tarball.js'], { cwd, encoding: 'utf8' });
  assert.equal(status, 1);
  assert.match(stderr, /quick build.*npm run setup/);
});
