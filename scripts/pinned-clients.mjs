// The real clients in test/pinned-clients: which of them a test needs, and how they are installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './ensure.mjs';

const FOLDER = join(root, 'test/pinned-clients');
const CLIENTS = readdirSync(FOLDER).filter((name) => existsSync(join(FOLDER, name, 'package.json')));
const LOCKFILE = 'package-lock.json';
/** A copy of the lockfile that was last installed. */
const STAMP = 'node_modules/.installed-lock.json';

export function missingClients() {
  return CLIENTS.filter((name) => {
    const stamp = join(FOLDER, name, STAMP);
    return !existsSync(stamp) || !readFileSync(stamp).equals(readFileSync(join(FOLDER, name, LOCKFILE)));
  });
}

/**
 * A test can start a client only by its path, so it uses those whose folder is named in it or in a file that it imports.
 * @param {string[]} testFiles
 */
export async function clientsUsedBy(testFiles) {
  // Not a static import: on a fresh clone this module loads before esbuild is installed.
  const { build } = await import('esbuild');
  const { metafile } = await build({
    entryPoints: testFiles,
    absWorkingDir: root,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    external: ['./src/*', '#assets'],
    outdir: 'unused',
    write: false,
    metafile: true,
    logLevel: 'silent',
  });
  const sources = Object.keys(metafile.inputs).map((path) => readFileSync(join(root, path), 'utf8'));
  return CLIENTS.filter((name) => sources.some((source) => source.includes(`pinned-clients/${name}/`)));
}

/**
 * Returns whether it succeeded.
 * @param {string} name
 * @param {NodeJS.ProcessEnv} scratchEnv
 */
export function installClient(name, { CLAUDE_CONFIG_DIR, PI_CODING_AGENT_DIR }) {
  const folder = join(FOLDER, name);
  console.error(`Installing the test client in ${folder}`);
  // npm needs the user's registry settings, but install scripts must not see the user's own client folders.
  const inherited = Object.entries(process.env).filter(([key]) => !/^(CLAUDE|ANTHROPIC_|PI_)/.test(key));
  const env = { ...Object.fromEntries(inherited), CLAUDE_CONFIG_DIR, PI_CODING_AGENT_DIR };
  const npm = spawnSync('npm', ['ci', '--no-audit', '--no-fund'], { cwd: folder, env, stdio: 'inherit' });
  if (npm.status !== 0) {
    console.error(`"npm ci" failed in ${folder}. ${npm.error?.message ?? ''}`);
    return false;
  }
  writeFileSync(join(folder, STAMP), readFileSync(join(folder, LOCKFILE)));
  return true;
}
