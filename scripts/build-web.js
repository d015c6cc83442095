// Compiles the engine to WebAssembly, and writes dist/viewer.html, the page of `cpuprof viewer`. It needs dist/viewer.json.
// A toolchain without the target builds no page. With --build-std, Cargo compiles the standard library from its source, which
// makes the page smaller.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { gzipSync } = require('node:zlib');
const { buildSync } = require('esbuild');
const { TARGETS, allow } = require('../viewer/browsers.js');

const TARGET = 'wasm32-unknown-unknown';
const PACKAGE = join(__dirname, '..');
const buildsStd = process.argv.includes('--build-std');

// Every browser that the report supports has these vectors. The page cannot show a panic's message, so that is left out.
const FLAGS = `-Ctarget-feature=+simd128${buildsStd ? ' -Zunstable-options -Cpanic=immediate-abort' : ''}`;

/** @type {(command: string, ...args: string[]) => string} */
const output = (command, ...args) =>
  execFileSync(command, args, {
    cwd: PACKAGE,
    env: { ...process.env, CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS: FLAGS },
    stdio: ['ignore', 'pipe', 'inherit'],
    encoding: 'utf8',
  });

function compile() {
  const std = buildsStd ? ['-Zbuild-std=std,panic_abort', '-Zbuild-std-features=optimize_for_size'] : [];
  output('cargo', 'build', '--locked', '--lib', '--no-default-features', '--profile=web', `--target=${TARGET}`, ...std);
  const folder = JSON.parse(output('cargo', 'metadata', '--format-version=1', '--no-deps')).target_directory;
  return fs.readFileSync(join(folder, TARGET, 'web/cpuprof.wasm'));
}

/**
 * @param {string} name
 * @param {Record<string, string>} [define]
 */
function bundle(name, define) {
  const [entryPoints, target] = [[join(PACKAGE, 'viewer/drop', name)], TARGETS];
  return buildSync({ entryPoints, target, define, bundle: true, minify: true, write: false }).outputFiles[0].text;
}

/** @param {Buffer | string} data */
const packed = (data) => gzipSync(data, { level: 9 }).toString('base64');

/** @param {Buffer} engine */
function page(engine) {
  const viewer = fs.readFileSync(join(PACKAGE, 'dist/viewer.json'), 'utf8');
  const report = JSON.parse(viewer);
  const script = bundle('main.ts', { WORKER_SOURCE: JSON.stringify(bundle('worker.ts')) });
  const style = bundle('drop.css');
  // The report's frame inherits this policy, so that names its script and style too.
  const policy = [
    "default-src 'none'",
    `script-src ${allow(script)} ${allow(report.script)} 'wasm-unsafe-eval'`,
    `style-src ${allow(style)} ${allow(report.style)}`,
    "worker-src blob:; frame-src blob:; base-uri 'none'; form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>cpuprof viewer</title>
<style>${style}</style>
<body>
<header>
<label>Open files<input type="file" id="files" multiple></label>
<label>Open a folder<input type="file" id="folder" webkitdirectory></label>
<p id="status" role="status"></p>
<progress id="progress" aria-label="Reading" hidden></progress>
<button id="compare" type="button" hidden></button>
<a id="save" download="report.html" hidden>Save the report</a>
</header>
<main id="stage">
<section>
<h1>Drop a profile here</h1>
<p>Or paste one. Several files or a run's folder become threads, and source maps are applied. A second drop can be compared with the first.</p>
<p>Nothing leaves this browser.</p>
<noscript>This page needs JavaScript.</noscript>
</section>
</main>
<script type="application/gzip" id="engine">${packed(engine)}</script>
<script type="application/gzip" id="viewer">${packed(viewer)}</script>
<script type="module">${script}</script>
`;
}

if (buildsStd || fs.existsSync(output('rustc', '--print=target-libdir', `--target=${TARGET}`).trim())) {
  fs.writeFileSync(join(PACKAGE, 'dist/viewer.html'), page(compile()));
} else {
  console.log(`The page of "cpuprof viewer" is not built. For it, run "rustup target add ${TARGET}" and build again.`);
}
