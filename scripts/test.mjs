// Usage: node scripts/test.mjs [vitest arguments]
// Installs what the tests need, then runs them with a cleared environment and no network but loopback.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { ensureBuilt, root as ROOT } from './ensure.mjs';

const SYSTEM_FOLDERS = ['/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin', '/sbin'];
const PASSED_ON = /^(CI|GITEA_BIN|BYLAW_.*)$/;
const ISOLATE = ['/bin/sh', join(ROOT, 'scripts/isolate.sh')];
const requireAll = process.env.BYLAW_REQUIRE_ALL === '1';

function clearedEnvironment(scratch) {
  const folders = { HOME: 'home', CLAUDE_CONFIG_DIR: 'claude', PI_CODING_AGENT_DIR: 'pi', TMPDIR: 'tmp' };
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)));
  for (const [name, folder] of Object.entries(folders)) {
    env[name] = join(scratch, folder);
    mkdirSync(env[name]);
  }
  if (!process.stdout.isTTY || process.env.NO_COLOR) env.NO_COLOR = '1';
  // It hides a client that the machine may have in one of the folders after it.
  mkdirSync(join(scratch, 'bin'));
  writeFileSync(join(scratch, 'bin/claude'), '#!/bin/sh\nexit 127\n', { mode: 0o755 });
  return { ...env, PATH: [join(scratch, 'bin'), dirname(process.execPath), ...SYSTEM_FOLDERS].join(delimiter) };
}

/** Why no loopback-only namespace can be made here, or undefined if one can. */
function isolationProblem(env) {
  const probe = spawnSync(ISOLATE[0], [...ISOLATE.slice(1), 'true'], { env, encoding: 'utf8' });
  return probe.status === 0 ? undefined : (probe.error?.message ?? probe.stderr.trim());
}

/** Installs one pinned client, unless its lockfile is the one last installed. */
function installClient(folder, scratchEnv) {
  const lockfile = readFileSync(join(folder, 'package-lock.json'), 'utf8');
  const stamp = join(folder, 'node_modules/.installed-lock.json');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === lockfile) return true;
  console.error(`Installing the test client in ${folder}`);
  // npm needs the user's registry settings, but install scripts get no sight of the user's own client folders.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(CLAUDE|ANTHROPIC_|PI_)/.test(name));
  const { CLAUDE_CONFIG_DIR, PI_CODING_AGENT_DIR } = scratchEnv;
  const env = { ...Object.fromEntries(inherited), CLAUDE_CONFIG_DIR, PI_CODING_AGENT_DIR };
  const npm = spawnSync('npm', ['ci', '--no-audit', '--no-fund'], { cwd: folder, env, stdio: 'inherit' });
  if (npm.status !== 0) {
    console.error(`"npm ci" failed in ${folder}. ${npm.error?.message ?? ''}`);
    return false;
  }
  writeFileSync(stamp, lockfile);
  return true;
}

function installClients(env) {
  const clients = join(ROOT, 'test/pinned-clients');
  return readdirSync(clients)
    .map((name) => join(clients, name))
    .filter((folder) => existsSync(join(folder, 'package.json')))
    .every((folder) => installClient(folder, env));
}

function runVitest(wrapper, env) {
  const vitest = [process.execPath, join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', ...process.argv.slice(2)];
  const reporters = requireAll ? ['--reporter=default', '--reporter=./test/support/no-skips-reporter.ts'] : [];
  const [program, ...args] = [...wrapper, ...vitest, ...reporters];
  return spawnSync(program, args, { cwd: ROOT, env, stdio: 'inherit' }).status ?? 1;
}

function runTests(env) {
  const problem = isolationProblem(env);
  if (problem === undefined) return installClients(env) ? runVitest(ISOLATE, { ...env, BYLAW_ISOLATED: '1' }) : 1;
  const status = runVitest([], { ...env, BYLAW_ISOLATED: '0' });
  console.error(`The real-client tests were SKIPPED. They need a Linux network namespace: ${problem}.`);
  return status;
}

await ensureBuilt();
const scratch = mkdtempSync(join(tmpdir(), 'bylaw-test-'));
// Ctrl-C reaches vitest too. This process stays to remove the scratch folder.
process.on('SIGINT', () => {});
try {
  process.exitCode = runTests(clearedEnvironment(scratch));
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
