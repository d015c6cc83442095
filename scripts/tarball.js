// Packs what is built into a tarball without scripts. Usage: npm run tarball -- [folder]
// `npm pack` alone builds again and keeps `prepare`, about which npm warns whoever installs the tarball.

const { execSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join, resolve } = require('node:path');
const whole = require('../package.json');

const { scripts: _, devDependencies: __, workspaces: ___, ...manifest } = whole;
const PACKAGE = join(__dirname, '..');
const destination = resolve(process.argv[2] ?? '.');

const built = fs.existsSync(join(PACKAGE, 'dist')) ? fs.readdirSync(join(PACKAGE, 'dist')) : [];
if (!built.includes('viewer.json') || !built.includes('agent.js') || !built.some((name) => name.endsWith('.node'))) {
  console.error('There is nothing to pack. Run "npm run setup" first.');
  process.exit(1);
}
if (built.includes('quick-build')) {
  console.error('The binary is the quick build of "npm start", which is slower. Run "npm run setup" first.');
  process.exit(1);
}

const stage = fs.mkdtempSync(join(tmpdir(), 'cpuprof-pack-'));
try {
  for (const name of new Set(['README.md', 'LICENSE', ...manifest.files.map((entry) => entry.split('/')[0])])) {
    fs.cpSync(join(PACKAGE, name), join(stage, name), { recursive: true });
  }
  fs.writeFileSync(join(stage, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
  const name = execSync('npm pack --loglevel=error', { cwd: stage, encoding: 'utf8' }).trim();
  fs.cpSync(join(stage, name), join(destination, name));
  console.log(join(destination, name));
} finally {
  fs.rmSync(stage, { recursive: true });
}
