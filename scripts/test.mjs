// Usage: node scripts/test.mjs [vitest arguments]
// Installs what the selected tests need, then runs them with a cleared environment and no network but loopback.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { ensureBuilt, root } from './ensure.mjs';
import { clientsUsedBy, installClient, missingClients } from './pinned-clients.mjs';

const SYSTEM_FOLDERS = ['/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin', '/sbin'];
const PASSED_ON = /^(CI|GITEA_BIN|BYLAW_.*)$/;
const ISOLATE = join(root, 'scripts/isolate.sh');
const VITEST = join(root, 'node_modules/vitest/vitest.mjs');
const vitestArgs = process.argv.slice(2);
const requireAll = process.env.BYLAW_REQUIRE_ALL === '1';

/** @returns {NodeJS.ProcessEnv} */
function clearedEnvironment() {
  const folders = { HOME: 'home', CLAUDE_CONFIG_DIR: 'claude', PI_CODING_AGENT_DIR: 'pi', TMPDIR: 'tmp' };
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)));
  for (const [name, folder] of Object.entries(folders)) {
    env[name] = join(scratch, folder);
    mkdirSync(join(scratch, folder));
  }
  env.BYLAW_MANAGED_DIR = join(scratch, 'managed');
  if (!process.stdout.isTTY || process.env.NO_COLOR) env.NO_COLOR = '1';
  // It hides a client that the machine may have in one of the folders after it.
  mkdirSync(join(scratch, 'bin'));
  writeFileSync(join(scratch, 'bin/claude'), '#!/bin/sh\nexit 127\n', { mode: 0o755 });
  return { ...env, PATH: [join(scratch, 'bin'), dirname(process.execPath), ...SYSTEM_FOLDERS].join(delimiter) };
}

/**
 * Why no loopback-only namespace can be made here, or undefined if one can.
 * @param {NodeJS.ProcessEnv} env
 */
function whyNotIsolated(env) {
  const probe = spawnSync('/bin/sh', [ISOLATE, 'true'], { env, encoding: 'utf8' });
  return probe.status === 0 ? undefined : (probe.error?.message ?? probe.stderr.trim());
}

/**
 * The test files that the arguments select. None if vitest rejects the arguments, which the run then reports.
 * @param {NodeJS.ProcessEnv} env
 */
function selectedFiles(env) {
  const output = join(scratch, 'files.json');
  const args = [VITEST, 'list', ...vitestArgs, '--filesOnly', `--json=${output}`];
  if (spawnSync(process.execPath, args, { cwd: root, env }).status !== 0) return [];
  /** @type {{ file: string }[]} */
  const tests = JSON.parse(readFileSync(output, 'utf8'));
  return tests.map(({ file }) => file);
}

/** @param {NodeJS.ProcessEnv} env */
async function installClients(env) {
  const missing = missingClients();
  if (missing.length === 0) return true;
  const used = await clientsUsedBy(selectedFiles(env));
  return missing.filter((name) => used.includes(name)).every((name) => installClient(name, env));
}

/**
 * @param {boolean} isolated
 * @param {NodeJS.ProcessEnv} env
 */
function runVitest(isolated, env) {
  const reporters = requireAll ? ['--reporter=default', '--reporter=./test/support/no-skips-reporter.ts'] : [];
  const args = [VITEST, 'run', ...vitestArgs, ...reporters];
  /** @type {import('node:child_process').SpawnSyncOptions} */
  const options = { cwd: root, env: { ...env, BYLAW_ISOLATED: isolated ? '1' : '0' }, stdio: 'inherit' };
  const { status } = isolated
    ? spawnSync('/bin/sh', [ISOLATE, process.execPath, ...args], options)
    : spawnSync(process.execPath, args, options);
  return status ?? 1;
}

async function runTests() {
  const env = clearedEnvironment();
  const reason = whyNotIsolated(env);
  if (reason === undefined) return (await installClients(env)) ? runVitest(true, env) : 1;
  const status = runVitest(false, env);
  console.error(`The real-client tests were SKIPPED. They need a Linux network namespace: ${reason}.`);
  return status;
}

await ensureBuilt();
const scratch = mkdtempSync(join(tmpdir(), 'bylaw-test-'));
// Ctrl-C reaches vitest too. This process stays to remove the scratch folder.
process.on('SIGINT', () => {});
try {
  process.exitCode = await runTests();
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
