import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// The files named like options are what a bare * hands to a program.
const SET_UP = `
  git init -q --template= -b main . && git config user.name Test && git config user.email test@example.invalid
  mkdir src && echo one > a.txt && echo two > b.txt && echo three > src/c.txt && : > ./-oout && : > ./--output=out
  git add . && git commit -qm first && git branch side && git tag v1
  echo stashed >> a.txt && git stash -q && echo changed >> b.txt`;

export type Scratch = {
  run: (line: string) => string;
  /** Runs the line, says whether the repository changed, and restores it if so. */
  changes: (line: string) => boolean;
  /** The same, with the names of what changed outside .git. */
  changedFiles: (line: string) => string[];
  remove: () => void;
};

export function scratchRepository(): Scratch {
  const root = mkdtempSync(join(tmpdir(), 'bylaw-shell-'));
  const [repository, pristine] = [join(root, 'repository'), join(root, 'pristine')];
  const env = {
    PATH: process.env.PATH,
    HOME: repository,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CEILING_DIRECTORIES: root,
    LC_ALL: 'C',
  };
  const run = (line: string): string =>
    spawnSync('bash', ['--norc', '-c', line], { cwd: repository, env, encoding: 'utf8', input: '', timeout: 10_000 })
      .stdout;
  mkdirSync(repository);
  run(SET_UP);
  cpSync(repository, pristine, { recursive: true });
  const before = snapshot(repository);
  const changedNames = (line: string): string[] => {
    run(line);
    const after = snapshot(repository);
    const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
      (name) => before.get(name) !== after.get(name),
    );
    if (changed.length > 0) {
      rmSync(repository, { recursive: true });
      cpSync(pristine, repository, { recursive: true });
    }
    return changed;
  };
  return {
    run,
    changes: (line) => changedNames(line).length > 0,
    // Git removes a folder with its last file.
    changedFiles: (line) => changedNames(line).filter((name) => !name.startsWith('.git') && name !== 'src'),
    remove: () => rmSync(root, { recursive: true }),
  };
}

/** Names, modes and contents. Git's index stands for itself by name only, since `git diff` refreshes its file times. */
function snapshot(folder: string): Map<string, string> {
  const entries = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .sort()
    .map((name) => {
      const stats = statSync(join(folder, name));
      const content =
        stats.isFile() && name !== join('.git', 'index') ? readFileSync(join(folder, name), 'latin1') : '';
      return [name, `${stats.mode} ${content}`] as const;
    });
  return new Map(entries);
}
