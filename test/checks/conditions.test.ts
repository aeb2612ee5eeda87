import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { git, scratch, writeFiles } from '../support/project.ts';
import { checked } from './support.ts';

const bash = (command) => ['Bash', { command }];

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

describe('command', () => {
  test("runs at the checkout's root, with the payload and the file, and nothing of the call pasted in", () => {
    const command = 'pwd > seen; printf "%s\\n" "$BYLAW_FILE" >> seen; echo $BYLAW_FILE; cat >> seen';
    const space = checked({ look: { tools: ['Write'], command } }, { project: { 'src/a': '' } });
    const file_path = space.path('src/$(touch x) `touch x`; é.py');
    expect(space.before('dev', 'Write', { file_path }, { cwd: space.path('src') })).toBeUndefined();
    const [folder, file, payload] = readFileSync(space.path('seen'), 'utf8').split('\n');
    expect([folder, file, JSON.parse(payload).tool_name]).toEqual([space.cwd, file_path, 'Write']);
    expect(['x', 'src/x'].map(space.path).filter(existsSync)).toEqual([]);
  });

  test('a failure shows the end of both streams without colours, and then the reason', () => {
    const command = "seq 5000; printf '\\033[31mred\\033[0m' >&2; exit 3";
    const message = checked({ t: { tools: ['Write'], command, reason: 'Fix it.' } }).before('dev', 'Write', {});
    expect(message).toMatch(/exited with 3\. It printed:\n….*\n5000\nred\nFix it\./s);
    expect(message.length).toBeLessThan(2300);
  });

  test.each([
    ['hangs', 'sleep 600 & echo $! > pid; echo started; wait', /did not finish within 2 s\. It printed:\nstarted/],
    ['hangs under timeout', "timeout 600 sh -c 'echo $$ > pid; exec sleep 600'; true", /did not finish within 2 s/],
    ['hangs in a session of its own', 'setsid sleep 600 & echo $! > pid; wait', /did not finish within 2 s/],
    ['passes', 'sleep 600 & echo $! > pid', undefined],
  ])('one that %s leaves no child behind', async (_name, command, expected) => {
    const space = checked({ t: { tools: ['Write'], command, timeout: expected ? 2 : 500 } });
    expect(space.before('dev', 'Write', {})).toEqual(expected && expect.stringMatching(expected));
    await vi.waitFor(() => expect(isRunning(Number(readFileSync(space.path('pid'), 'utf8')))).toBe(false));
  });

  test('a script that hangs is ended with its children too', async () => {
    const files = { 'slow.sh': '#!/bin/sh\ntimeout 600 sleep 600 & echo $! > pid; wait\n' };
    const space = checked({ t: { tools: ['Write'], run: 'slow.sh', timeout: 2 } }, { files });
    expect(space.before('dev', 'Write', {})).toContain('slow.sh did not finish within 2 s.');
    await vi.waitFor(() => expect(isRunning(Number(readFileSync(space.path('pid'), 'utf8')))).toBe(false));
  });

  test.each([
    [{ hookSpecificOutput: { permissionDecision: 'deny', permissionDecisionReason: 'Not today.' } }, true],
    [{ decision: 'block', reason: 'Not today.' }, true],
    [{ hookSpecificOutput: { permissionDecision: 'allow', permissionDecisionReason: 'Not today.' } }, false],
  ])('printing %j with exit 0 fails: %s', (answer, fails) => {
    const files = { 'say.sh': '#!/bin/sh\necho noise >&2; cat answer.json\n' };
    const checks = {
      a: { tools: ['Write'], run: 'say.sh' },
      b: { tools: ['Edit'], command: 'echo "> banner"; cat answer.json' },
    };
    const space = checked(checks, { files, project: { 'answer.json': JSON.stringify(answer, null, 2) } });
    for (const tool of ['Write', 'Edit']) {
      expect(space.before('dev', tool, {})).toEqual(fails ? expect.stringContaining('says: Not today.') : undefined);
    }
  });
});

test('except, input and (?i) choose the calls that are checked', () => {
  const space = checked({
    t: { tools: ['Edit(**)'], except: ['Edit(docs/**)'], input: { content: '(?i)todo' }, branch: '(?i)^FIX/' },
  });
  const write = (path, content) => space.before('dev', 'Write', { file_path: space.path(path), content });
  expect(write('a.ts', 'A ToDo')).toContain('the branch must match');
  expect([write('docs/a.md', 'TODO'), write('a.ts', 'Done')]).toEqual([undefined, undefined]);
  git(space.cwd, 'switch', '-qc', 'fix/login');
  expect(write('a.ts', 'A ToDo')).toBeUndefined();
});

describe('after a call', () => {
  const lint = { when: 'after', tools: ['Edit(**/*.py)'], command: '! grep bad "$BYLAW_FILE"' };
  const project = { 'good.py': 'good\n', 'bad.py': 'bad line\n', 'notes.md': 'bad\n' };

  test('the model is told of a covered file, and no call is stopped', () => {
    const space = checked({ lint }, { project });
    const edit = (name) => ['Edit', { file_path: space.path(name) }];
    expect(space.after('dev', ...edit('bad.py'))).toContain(
      `exited with 1 for ${space.path('bad.py')}. It printed:\nbad line`,
    );
    expect(['good.py', 'notes.md'].map((name) => space.after('dev', ...edit(name)))).toEqual([undefined, undefined]);
    expect(space.fire('PreToolUse', 'Edit', 'dev', {}).statuses).toEqual([]);
  });

  test("each of a shell line's files is looked at, if it is covered and still there", () => {
    const space = checked({ lint }, { project });
    expect(space.after('dev', ...bash('sed -i s/x/y/ good.py bad.py'))).toContain('bad line');
    expect(space.after('dev', ...bash('sed -i s/x/y/ *.py'))).toContain('bad line');
    for (const line of ['sed -i s/x/y/ good.py notes.md', 'rm gone.py', 'cat bad.py']) {
      expect(space.after('dev', ...bash(line))).toBeUndefined();
    }
  });
});

describe('git', () => {
  test('worktree holds where the command acts', () => {
    const space = checked({ t: { tools: ['Bash(git commit *)'], git: 'worktree' } });
    const linked = join(scratch(), 'linked');
    git(space.cwd, 'worktree', 'add', '-q', linked);
    expect(space.before('dev', ...bash('git commit -m x'))).toContain('must happen in a linked worktree');
    expect(space.before('dev', ...bash(`git -C ${space.cwd} commit -m x`), { cwd: linked })).toContain('worktree');
    expect(space.before('dev', ...bash('git commit -m x'), { cwd: linked })).toBeUndefined();
    expect(space.before('dev', ...bash(`cd ${linked} && git commit -m x`))).toBeUndefined();
    expect(space.before('dev', ...bash('git worktree add new && cd new && git commit -m x'))).toBeUndefined();
  });

  test("clean sees changed and new files, and not Claude Code's own worktrees", () => {
    const space = checked({ t: { when: 'stop', git: 'clean' } });
    git(space.cwd, 'worktree', 'add', '-q', '.claude/worktrees/agent-1');
    expect(space.stop('dev').decision).toBeUndefined();
    writeFiles(space.cwd, { 'é a.txt': '', 'README.md': 'Changed.\n' });
    expect(space.stop('dev').reason).toContain('git status shows "M README.md" and "?? é a.txt"');
    expect(space.stop('dev', false, { cwd: space.path('.claude/worktrees/agent-1') }).decision).toBeUndefined();
    expect(space.stop('dev', false, { cwd: scratch() }).decision).toBeUndefined();
  });

  test('pushed needs every commit on some remote', () => {
    const space = checked({ t: { tools: ['Bash(git switch *)'], git: ['pushed'] } });
    const remote = scratch();
    git(remote, 'init', '-q', '--bare');
    git(space.cwd, 'remote', 'add', 'origin', remote);
    expect(space.before('dev', ...bash('git switch x'))).toMatch(
      /every commit must be pushed, and git log shows "\w+ Start"/,
    );
    expect(space.before('dev', ...bash('git push && git switch x'))).toContain('before any command of the line runs');
    git(space.cwd, 'push', '-q', 'origin', 'main');
    git(space.cwd, 'switch', '-qc', 'no-upstream');
    expect(space.before('dev', ...bash('git switch x'))).toBeUndefined();
    const empty = scratch();
    git(empty, 'init', '-q');
    expect(space.before('dev', ...bash('git switch x'), { cwd: empty })).toBeUndefined();
  });

  test('a repository that git cannot read fails', () => {
    const space = checked({ t: { tools: ['Write'], git: 'clean' } });
    expect(space.before('dev', 'Write', {})).toBeUndefined();
    rmSync(space.path('.git/index'));
    writeFileSync(space.path('.git/index'), 'damaged');
    expect(space.before('dev', 'Write', {})).toContain('git cannot tell');
  });
});
