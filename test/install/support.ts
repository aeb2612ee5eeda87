// A policy, a client folder and the three commands, in this process and through the CLI.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { installTargetOf } from '../../src/cli/install-options.ts';
import { readFrontmatter } from '../../src/clients/claude/facts/frontmatter.ts';
import { matcherMatches } from '../../src/clients/claude/facts/hooks.ts';
import { apply } from '../../src/install/apply.ts';
import { scanDrift } from '../../src/install/scan.ts';
import { payloadOf, registered, runCommand } from '../clients/claude/run-guard.ts';
import { bylaw, compiled, scratch, writeFiles } from '../support/project.ts';

export const POLICY = {
  version: 1,
  name: 'team',
  capabilities: { writes: { tools: ['group:write', 'Bash'] } },
  agents: { qa: { description: 'Reviews.', prompt: 'You review.' } },
  skills: { review: { description: 'Review.', agent: 'qa', prompt: 'Review it.' } },
  settings: { permissions: { deny: ['Read(.env)'] } },
};

export const EMPTY = { version: 1, name: 'team' };

export const GUARD = 'hooks/bylaw/guard.sh';
export const RECORD = '.bylaw/state.json';

export const command = (text, more = {}) => ({ type: 'command', command: text, ...more });

export const read = (dir, path) => readFileSync(join(dir, path), 'utf8');
export const has = (dir, path) => existsSync(join(dir, path));
export const settingsIn = (dir) => JSON.parse(read(dir, 'settings.json'));

export function editText(dir, path, from, to) {
  const text = read(dir, path);
  if (text.replace(from, to) === text) throw new Error(`${path} does not hold ${from}`);
  writeFileSync(join(dir, path), text.replace(from, to));
}

export function editJson(dir, path, change) {
  const data = JSON.parse(read(dir, path));
  change(data);
  writeFileSync(join(dir, path), JSON.stringify(data, null, 2));
}

export const editSettings = (dir, change) => editJson(dir, 'settings.json', change);

/** Every file, link and folder, with its mode. `except` is a regex on the path. */
export function tree(dir, except = /^$/, inside = '') {
  const entries = readdirSync(join(dir, inside)).map((name) => inside + name);
  return Object.fromEntries(
    entries
      .filter((path) => !except.test(path))
      .flatMap((path) => {
        const stats = lstatSync(join(dir, path));
        const mode = (stats.mode & 0o777).toString(8);
        if (stats.isSymbolicLink()) return [[path, `-> ${readlinkSync(join(dir, path))}`]];
        if (stats.isFile()) return [[path, `${mode} ${readFileSync(join(dir, path), 'latin1')}`]];
        return [[path, `${mode} folder`], ...Object.entries(tree(dir, except, `${path}/`))];
      }),
  );
}

export const withoutBackups = (dir) => tree(dir, /^\.bylaw\/backups/);

export function targetFor(dir, policy = POLICY, files = {}, target = 'claude') {
  return installTargetOf({ ...compiled(policy, files), source: { dir, inputs: new Set() } }, { dir, target });
}

export const brief = (findings) =>
  findings.map(({ state, path, pointer }) => [state, path, pointer].filter(Boolean).join(' '));

/** The differences, as "state path pointer". */
export const driftOf = (...args) => brief(scanDrift(targetFor(...args)).findings);

/** Applies a policy that must not be refused. */
export async function install(dir, policy = POLICY, files = {}, options = {}) {
  const { refusals, failure } = await apply(targetFor(dir, policy, files), options);
  if (refusals.length > 0 || failure) throw new Error(JSON.stringify({ refusals: brief(refusals), failure }));
  return dir;
}

/** A project with a Claude folder, and a PATH that holds node and no client. */
export function workspace(policy = POLICY, installed = {}, sources = {}) {
  const root = scratch();
  const [cwd, config, bin] = ['My Project', 'config', 'bin'].map((name) => join(root, name));
  for (const folder of [cwd, config, bin]) mkdirSync(folder);
  symlinkSync(process.execPath, join(bin, 'node'));
  const setPolicy = (next) => writeFiles(cwd, { 'policy.yaml': JSON.stringify(next) });
  setPolicy(policy);
  writeFiles(cwd, sources);
  const dir = writeFiles(policy.scope === 'project' ? join(cwd, '.claude') : config, installed);
  const env = {
    PATH: bin,
    HOME: root,
    CLAUDE_CONFIG_DIR: config,
    PI_CODING_AGENT_DIR: join(root, 'pi'),
    BYLAW_MANAGED_DIR: join(root, 'managed'),
  };
  const run = (...args) => bylaw(args, { cwd, env });
  const findings = (...args) => JSON.parse(run('drift', '--json', ...args).stdout).findings;
  return { root, cwd, config, dir, bin, env, run, findings, setPolicy };
}

/** Fills a folder as release 0.1.0 left it, for the policy in test/release/session.ts. */
export function lastRelease(dir = scratch()) {
  const folder = JSON.parse(
    readFileSync(new URL('../fixtures/release-0.1.0/installed-folder.json', import.meta.url), 'utf8'),
  );
  for (const [path, entry] of Object.entries(folder)) {
    writeFiles(dir, { [path]: Buffer.from(entry.slice(4), 'latin1') });
    chmodSync(join(dir, path), Number.parseInt(entry.slice(0, 3), 8));
  }
  return dir;
}

function agentCommands(text, tool) {
  const groups = readFrontmatter(text)?.values.hooks?.PreToolUse ?? [];
  return groups
    .filter(({ matcher }) => matcherMatches(matcher, tool))
    .flatMap(({ hooks }) => hooks.map((hook) => hook.command));
}

/** What the hooks of a user's folder answer together. `kept` is an agent file that a running client read earlier. */
export function answerIn(dir, call, kept = '') {
  const own = `agents/${call.agentType}.md`;
  const session = has(dir, 'settings.json') ? registered(dir, 'PreToolUse', call.tool) : [];
  const commands = [
    ...session,
    ...[has(dir, own) ? read(dir, own) : '', kept].flatMap((text) => agentCommands(text, call.tool)),
  ];
  const runs = [...new Set(commands)].map((text) => runCommand(text, dir, payloadOf(call)));
  if (runs.some(({ status, stderr }) => status !== 0 && !/capability|gate/.test(stderr))) return 'broken';
  if (runs.some(({ stderr }) => stderr.includes('Blocked because'))) return 'broken';
  if (runs.some(({ status }) => status === 2)) return 'deny';
  return runs.some(({ stdout }) => stdout.includes('"ask"')) ? 'ask' : 'allow';
}
