// Policies, scratch folders and the built CLI, for tests.
import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { compile } from '../../src/compile.ts';
import { filesIn } from '../../src/output/file.ts';
import { NO_SUCH_FILE } from '../../src/policy/project.ts';
import { openPolicy } from '../../src/policy/sources/disk.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'dist/bylaw.cjs');

/** Writes `{path: content}` into a folder. A file that starts with `#!` is executable. */
export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
    if (typeof content === 'string' && content.startsWith('#!')) chmodSync(join(folder, path), 0o755);
  }
  return folder;
}

/** A new folder inside the TMPDIR that scripts/test.mjs removes. */
export function scratch(files: Record<string, string | Uint8Array> = {}) {
  return writeFiles(realpathSync(mkdtempSync(join(tmpdir(), 'bylaw-'))), files);
}

/** Every file below a folder, as `{path: "mode content"}`, to show that nothing changed. */
export function snapshot(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  return Object.fromEntries(
    paths.flatMap((path) => {
      const stats = statSync(join(folder, path), { throwIfNoEntry: false });
      return stats?.isFile()
        ? [[path, `${(stats.mode & 0o777).toString(8)} ${readFileSync(join(folder, path), 'latin1')}`]]
        : [];
    }),
  );
}

/** Compiles a policy in memory. An object is written as JSON, which is YAML too. */
export function compileText(policy: string | Uint8Array | object, files: Record<string, string | Uint8Array> = {}) {
  const text = typeof policy === 'string' || policy instanceof Uint8Array ? policy : JSON.stringify(policy, null, 1);
  const read = (name: string) => {
    const wanted = posix.normalize(name).replace(/\/$/, '');
    const found = Object.entries(files)
      .filter(([path]) => path === wanted || path.startsWith(`${wanted}/`))
      .map(([path, content]) => {
        const bytes = Buffer.from(content);
        return { path: path.slice(wanted.length + 1), bytes, executable: bytes.toString('latin1', 0, 2) === '#!' };
      });
    return found.length > 0 ? found : NO_SUCH_FILE;
  };
  return compile({ file: 'policy.yaml', bytes: Buffer.from(text), read });
}

function orThrow({ compiled, diagnostics }: ReturnType<typeof compile>) {
  if (compiled) return compiled;
  throw new Error(diagnostics.map(({ line, code, message }) => `${line}: ${code}: ${message}`).join('\n'));
}

/** Like `compileText`, for a policy that must compile. */
export function compiled(...args: Parameters<typeof compileText>) {
  return orThrow(compileText(...args));
}

/** The project's own policy.yaml. */
export function rootPolicy() {
  return orThrow(compile(openPolicy(join(ROOT, 'policy.yaml'))));
}

/** The project's own policy.yaml, with some top-level keys replaced. */
export function teamPolicy(overrides = {}) {
  const source = openPolicy(join(ROOT, 'policy.yaml'));
  const policy = { ...parse(readFileSync(source.path, 'utf8')), ...overrides };
  return orThrow(compile({ ...source, bytes: Buffer.from(JSON.stringify(policy)) }));
}

/** Writes one target's files into a folder, as a plain copy would. */
export function install({ files }: ReturnType<typeof compiled>, folder: string, target = 'claude') {
  for (const { path, content, mode } of filesIn(target, files)) {
    writeFiles(folder, { [path]: content });
    chmodSync(join(folder, path), mode);
  }
  return folder;
}

/** Runs the built CLI with a home and client folders of its own, which do not exist unless `env` says otherwise. */
export function bylaw(args: string[], { cwd, env = {}, cli = CLI }) {
  const home = scratch();
  const { status, stdout, stderr } = spawnSync(process.execPath, [cli, ...args], {
    cwd,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    env: {
      PATH: process.env.PATH,
      TMPDIR: tmpdir(),
      HOME: home,
      CLAUDE_CONFIG_DIR: join(home, 'claude'),
      PI_CODING_AGENT_DIR: join(home, 'pi'),
      BYLAW_MANAGED_DIR: join(home, 'managed'),
      ...env,
    },
  });
  return { status, stdout, stderr, output: stdout + stderr };
}

export function git(cwd: string, ...args: string[]) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  const { status, stdout, stderr } = spawnSync('git', [...identity, ...args], { cwd, encoding: 'utf8' });
  if (status !== 0) throw new Error(`git ${args.join(' ')}: ${stderr}`);
  return stdout.trim();
}

/** Makes a folder a repository with one commit of what it holds. */
export function repository(folder: string, branch = 'main') {
  git(folder, 'init', '-q', '-b', branch);
  git(folder, 'add', '-A');
  git(folder, 'commit', '-q', '--allow-empty', '-m', 'Start');
  return folder;
}
