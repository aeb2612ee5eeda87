// Installs and builds when something changed, so that no command ever runs a stale bundle.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

const INPUTS = ['src', 'templates', 'scripts/build.mjs', 'package.json', 'pnpm-lock.yaml'];
const OUTPUTS = ['dist/bylaw.cjs', 'dist/cli.cjs', 'dist/mcp.cjs', 'dist/assets.js'];

/** @param {string} path */
function read(path) {
  return existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : undefined;
}

/**
 * @param {string} path
 * @returns {string}
 */
function fingerprint(path) {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return `${path} ${stats?.size} ${stats?.ctimeMs}\n`;
  return readdirSync(join(root, path))
    .map((name) => fingerprint(`${path}/${name}`))
    .join('');
}

/**
 * @param {string} command
 * @param {string[]} args
 */
async function run(command, args) {
  const { spawnSync } = await import('node:child_process');
  // `npm install -g` passes its flag down to the scripts that it runs.
  const env = { ...process.env, npm_config_global: 'false' };
  const shell = command === 'npx' && process.platform === 'win32';
  if (spawnSync(command, args, { cwd: root, env, shell, stdio: ['ignore', 2, 2] }).status === 0) return;
  console.error(`bylaw could not be built: "${command} ${args.join(' ')}" failed.`);
  process.exit(2);
}

export async function ensureInstalled() {
  // pnpm keeps a copy of the part of the lockfile that it installed.
  const installed = read('node_modules/.pnpm/lock.yaml');
  if (installed && read('pnpm-lock.yaml')?.endsWith(installed)) return;
  const { packageManager } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const flags = ['--frozen-lockfile', '--ignore-scripts', '--config.confirmModulesPurge=false'];
  await run('npx', ['--yes', packageManager, 'install', ...flags]);
}

export async function ensureFreshBundle() {
  const inputs = INPUTS.map(fingerprint).join('');
  const stamp = () => inputs + OUTPUTS.map(fingerprint).join('');
  if (read('dist/.stamp') === stamp()) return;
  await run(process.execPath, ['scripts/build.mjs']);
  writeFileSync(join(root, 'dist/.stamp'), stamp());
}

export async function ensureBuilt() {
  await ensureInstalled();
  await ensureFreshBundle();
}
