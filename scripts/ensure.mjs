// Installs and builds when something changed, so that no command ever runs a stale bundle.
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

function fingerprint(path) {
  const stats = statSync(join(root, path));
  if (!stats.isDirectory()) return `${path} ${stats.size} ${stats.ctimeMs}\n`;
  return readdirSync(join(root, path))
    .map((name) => fingerprint(`${path}/${name}`))
    .join('');
}

async function runUnlessStamped(stampFile, stamp, command, args) {
  const path = join(root, stampFile);
  if (existsSync(path) && readFileSync(path, 'utf8') === stamp) return;
  const { spawnSync } = await import('node:child_process');
  // `npm install -g` passes its flag down to the scripts that it runs.
  const env = { ...process.env, npm_config_global: 'false' };
  const shell = command === 'npx' && process.platform === 'win32';
  const { status } = spawnSync(command, args, { cwd: root, env, shell, stdio: ['ignore', 2, 2] });
  if (status !== 0) {
    console.error(`bylaw could not be built: "${command} ${args.join(' ')}" failed.`);
    process.exit(2);
  }
  writeFileSync(path, stamp);
}

export async function ensureBuilt() {
  const { packageManager } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const install = [
    '--yes',
    packageManager,
    'install',
    '--frozen-lockfile',
    '--ignore-scripts',
    '--config.confirmModulesPurge=false',
  ];
  await runUnlessStamped(
    'node_modules/.bylaw-stamp',
    readFileSync(join(root, 'pnpm-lock.yaml'), 'utf8'),
    'npx',
    install,
  );
  const inputs = ['src', 'templates', 'scripts/build.mjs', 'package.json', 'pnpm-lock.yaml'].map(fingerprint).join('');
  if (!['bylaw.cjs', 'cli.cjs', 'assets.js'].every((name) => existsSync(join(root, 'dist', name))))
    rmSync(join(root, 'dist/.stamp'), { force: true });
  await runUnlessStamped('dist/.stamp', inputs, process.execPath, ['scripts/build.mjs']);
}
