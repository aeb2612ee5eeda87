// The guard among the Node set-ups that projects really have.
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compiled, install, scratch } from '../../support/project.ts';
import { payloadOf, registered } from './run-guard.ts';

const POLICY = {
  version: 1,
  name: 'team',
  scope: 'project',
  capabilities: {
    push: { tools: ['Bash(git push *)'], holders: 'none' },
    publish: { tools: ['Bash(npm publish *)'], holders: 'none', effect: 'ask' },
  },
  checks: { options: { tools: ['Bash(make *)'], run: 'options.sh' } },
};
const NODE = `'${process.execPath}'`;

/** A folder for the PATH, with only the programs that the guard needs and these scripts. */
function programs(scripts = {}) {
  const folder = scratch(
    Object.fromEntries(Object.entries(scripts).map(([name, text]) => [name, `#!/bin/sh\n${text}\n`])),
  );
  for (const program of ['sh', 'cat']) symlinkSync(`/bin/${program}`, join(folder, program));
  return folder;
}

function project(files = {}) {
  const cwd = scratch(files);
  install(compiled(POLICY, { 'options.sh': 'echo "options: $NODE_OPTIONS"; exit 1' }), join(cwd, '.claude'));
  const [hook] = registered(join(cwd, '.claude'), 'PreToolUse', 'Bash');
  const run = (command, env, folder = cwd) =>
    spawnSync('/bin/sh', ['-c', hook], {
      cwd: folder,
      input: payloadOf({ tool: 'Bash', input: { command }, cwd }),
      encoding: 'utf8',
      env: { HOME: scratch(), CLAUDE_PROJECT_DIR: cwd, PATH: process.env.PATH, ...env },
    });
  const verdicts = (...args) =>
    ['echo "$(ls)"', 'npm publish', 'git push'].map((command) => {
      const { status, stdout } = run(command, ...args);
      return [status, stdout && JSON.parse(stdout).hookSpecificOutput.permissionDecision];
    });
  return { cwd, run, verdicts };
}

const AS_WRITTEN = [
  [0, ''],
  [0, 'ask'],
  [2, 'deny'],
];
/** What Node 14 does with today's syntax. */
const OLD_NODE = 'case $1 in -p) echo version 14.21.3 ;; *) echo "SyntaxError: Unexpected token" >&2; exit 1 ;; esac';

describe('every verdict is as written', () => {
  test.each([
    ['a line before', `echo Now using node; exec ${NODE} "$@"`],
    ['text without a newline before, and a line after', `printf '{ v20'; ${NODE} "$@"; s=$?; echo done; exit $s`],
    ['a line on stderr', `echo warning >&2; exec ${NODE} "$@"`],
    ["the project's old Node, chosen by a file", `if [ -f .nvmrc ]; then ${OLD_NODE}; else exec ${NODE} "$@"; fi`],
    ['a Node that is set only in the project', `[ -f .nvmrc ] && exec ${NODE} "$@"; exit 126`],
  ])('behind a wrapper with %s', (_, node) => {
    expect(project({ '.nvmrc': '14' }).verdicts({ PATH: programs({ node }) })).toEqual(AS_WRITTEN);
  });

  test('with an old Node first on the PATH', () => {
    expect(project().verdicts({ PATH: `${programs({ node: OLD_NODE })}:${process.env.PATH}` })).toEqual(AS_WRITTEN);
  });

  test('with BYLAW_NODE and no Node on the PATH', () => {
    expect(project().verdicts({ PATH: programs(), BYLAW_NODE: process.execPath })).toEqual(AS_WRITTEN);
  });

  test.each(['--import tsx', '--require ./noisy.cjs'])(
    "with NODE_OPTIONS=%s, which a check's script still gets",
    (options) => {
      const { verdicts, run } = project({ 'noisy.cjs': 'console.log("loaded")' });
      expect(verdicts({ NODE_OPTIONS: options })).toEqual(AS_WRITTEN);
      expect(run('make', { NODE_OPTIONS: options }).stderr).toContain(`options: ${options}`);
    },
  );

  test('under a broken package.json', () => {
    expect(project({ 'package.json': '{ broken' }).verdicts({})).toEqual(AS_WRITTEN);
  });

  test.each(['.', 'src'])('without CLAUDE_PROJECT_DIR, in the folder %s', (folder) => {
    const { cwd, verdicts } = project();
    mkdirSync(join(cwd, 'src'));
    expect(verdicts({ CLAUDE_PROJECT_DIR: undefined }, join(cwd, folder))).toEqual(AS_WRITTEN);
  });
});

test.each([
  [{}, {}, 'found no program "node". Install Node 20 or later, or set BYLAW_NODE'],
  [{ node: OLD_NODE }, {}, '"node" is Node 14 here, which is too old'],
  [{ node: 'echo No version is set; exit 126' }, {}, '"node" does not start: No version is set.'],
  [{ node: `${NODE} "$@"; echo done` }, {}, "loses Node's exit status. Set BYLAW_NODE"],
  [{ node: `exec ${NODE} "$@"` }, { BYLAW_NODE: '/nowhere/node' }, 'found no program "/nowhere/node"'],
])('with %j and %j it blocks, and names the cause', (scripts, env, cause) => {
  const { status, stderr } = project().run('ls', { PATH: programs(scripts), ...env });
  expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
  expect(stderr).not.toContain('bylaw apply');
});

test('a question that a wrapper swallows blocks the call', () => {
  const { run } = project();
  const PATH = programs({ node: `exec ${NODE} "$@" >/dev/null` });
  expect(['ls', 'npm publish'].map((command) => run(command, { PATH }).status)).toEqual([0, 2]);
});

test('a denial names its policy', () => {
  expect(project().run('git push', {}).stderr).toMatch(/^Blocked by .* \[project policy "team"\]\n$/);
});
