import { exec } from 'node:child_process';
import {
  appendFileSync,
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FILE_BYTES, KEPT_FILES, logFile, logFolder } from '../../src/history/log/format.ts';
import { writeLog } from '../../src/history/log/write.ts';
import { payloadOf } from '../clients/claude/run-guard.ts';
import { bylaw, git, repository, scratch, snapshot, writeFiles } from '../support/project.ts';
import { installedGuard, logged, loggedRules, POLICY } from './support.ts';

function write(dir, command) {
  const event = { kind: 'call', caller: 'main', cwd: '/', tool: 'Bash', input: { command } } as const;
  writeLog(dir, 'team', {
    event,
    session: 's',
    objections: [{ effect: 'deny', by: { kind: 'capability', name: 'push' } }],
  });
}

describe('the guard', () => {
  test('logs each denial, question and warning, privately', () => {
    const { dir, bash } = installedGuard();
    repository(dir);
    bash('TOKEN=abc git push', { agentType: 'Explore' });
    bash('npm publish', { agentType: 'qa' });
    expect(loggedRules(dir)).toEqual(['Explore deny push', 'qa ask publish', 'qa warn npm']);
    expect(logged(dir).entries.at(-1)).toEqual({
      ...{ time: expect.stringMatching(/^\d{4}-.*Z$/), policy: 'team', session: 's', agent: 'Explore' },
      ...{ caller: 'others', tool: 'Bash', action: 'TOKEN=*** git push', effect: 'deny', cwd: '/nowhere' },
      by: { kind: 'capability', name: 'push' },
    });
    const folder = logFolder(dir);
    expect([folder, logFile(folder, 1)].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
    expect(git(dir, 'status', '--porcelain')).toBe('');
  });

  test('loads the writer only when there is something to log', () => {
    const { dir, bash } = installedGuard();
    writeFiles(dir, { 'hooks/bylaw/log.cjs': 'require("node:fs").writeFileSync(__dirname + "/loaded", "")' });
    expect(bash('git status').status).toBe(0);
    expect(existsSync(join(dir, 'hooks/bylaw/loaded'))).toBe(false);
    expect(bash('git push').status).toBe(2);
    expect(existsSync(join(dir, 'hooks/bylaw/loaded'))).toBe(true);
  });

  test('logs its own failure', () => {
    const { dir, bash } = installedGuard();
    rmSync(join(dir, 'hooks/bylaw/shell.cjs'));
    expect(bash('git push').status).toBe(2);
    expect(loggedRules(dir)).toEqual(['main deny failure']);
  });

  test('logs nothing with "log: false"', () => {
    const { dir, bash } = installedGuard({ ...POLICY, log: false });
    expect(bash('git push').status).toBe(2);
    expect(readdirSync(join(dir, '.bylaw'))).toEqual(['cache']);
    expect(existsSync(join(dir, 'hooks/bylaw/log.cjs'))).toBe(false);
  });

  test('fifty at once lose and tear no entry, also while a file fills up', async () => {
    const { dir, script } = installedGuard();
    const folder = logFolder(dir);
    write(dir, 'first');
    appendFileSync(logFile(folder, 1), `${' '.repeat(FILE_BYTES - 3000)}\n`);
    const commands = Array.from({ length: 50 }, (_, index) => `git push origin b${index}`);
    const env = { PATH: process.env.PATH, HOME: dir, CLAUDE_CONFIG_DIR: dir };
    const run = (command) =>
      new Promise((resolve) => {
        exec(script, { env }, resolve).stdin.end(payloadOf({ tool: 'Bash', input: { command } }));
      });
    await Promise.all(commands.map(run));
    const { entries, unreadable } = logged(dir);
    expect(entries.map(({ action }) => action).sort()).toEqual(['first', ...commands].sort());
    expect(unreadable.count).toBe(0);
    expect(readdirSync(folder).sort()).toEqual(['.gitignore', '000001.jsonl', '000002.jsonl']);
  }, 120_000);

  const verdicts = ({ bash }, options = {}) =>
    ['git push', 'npm publish', 'npm ci', 'ls'].map((line) => bash(line, options));
  const expected = verdicts(installedGuard());

  test.each<[string, (dir: string) => unknown]>([
    ['no write succeeds', () => ({ before: 'ulimit -f 0; ' })],
    ['the Claude folder is missing', (dir) => ({ configDir: join(dir, 'gone/claude') })],
    ['the folder is read-only', (dir) => mkdirSync(join(dir, '.bylaw')) ?? chmodSync(join(dir, '.bylaw'), 0o500)],
    ['the folder is a file', (dir) => writeFiles(dir, { '.bylaw/log': '' })],
    ['the file is a folder', (dir) => writeFiles(dir, { '.bylaw/log/000001.jsonl/a': '' })],
    ['the writer is missing', (dir) => rmSync(join(dir, 'hooks/bylaw/log.cjs'))],
    ['the writer is cut short', (dir) => writeFileSync(join(dir, 'hooks/bylaw/log.cjs'), 'function (')],
  ])('gives the same verdicts when %s', (_, damage) => {
    const guard = installedGuard();
    expect(expected.map(({ status }) => status)).toEqual([2, 0, 0, 0]);
    expect(verdicts(guard, damage(guard.dir))).toEqual(expected);
  });
});

describe('the files', () => {
  test('stay within their bound, and keep the newest entries', () => {
    const dir = scratch();
    const folder = logFolder(dir);
    for (let file = 1; file <= 11; file++) {
      write(dir, `in ${file}`);
      appendFileSync(logFile(folder, file), `${' '.repeat(FILE_BYTES)}\n`);
    }
    expect(readdirSync(folder).filter((name) => name.endsWith('.jsonl'))).toHaveLength(KEPT_FILES);
    expect(logged(dir).entries.map(({ action }) => action)).toEqual([11, 10, 9, 8, 7, 6, 5, 4].map((n) => `in ${n}`));
  });

  test('a line that was cut short spoils no other', () => {
    const dir = scratch();
    write(dir, 'before');
    appendFileSync(logFile(logFolder(dir), 1), '{"version":2}\n[]\n{"version":1}\n{"version":1,"ti');
    write(dir, 'after');
    const { entries, unreadable } = logged(dir);
    expect(entries.map(({ action }) => action)).toEqual(['after', 'before']);
    expect(unreadable.first.map(({ line, cause }) => `${line}: ${cause}`)).toEqual([
      '2: a newer bylaw wrote the line',
      '3: the line is not a JSON object',
      '4: the line is not an entry of the log',
      '5: the line is cut off or damaged',
    ]);
  });

  test('drift, apply, import and undo leave the log alone', () => {
    const dir = scratch({ 'agents/mine.md': '---\nname: mine\ndescription: Mine.\n---\nHello.\n' });
    const options = { cwd: scratch({ 'policy.yaml': JSON.stringify(POLICY) }), env: { CLAUDE_CONFIG_DIR: dir } };
    write(dir, 'git push');
    const before = snapshot(dir);
    const out = scratch();
    const commands = [['import', '--out', out], ['undo'], ['apply'], ['drift', '--unmanaged'], ['undo']];
    const runs = commands.map((args) => bylaw(args, options));
    expect(runs.map(({ status }) => status)).toEqual([0, bylaw(['undo'], { cwd: options.cwd }).status, 0, 0, 0]);
    expect(runs.map(({ output }) => output).join('') + JSON.stringify(snapshot(out))).not.toMatch(
      /\.bylaw\/log|git push"/,
    );
    expect(snapshot(dir)).toEqual(before);
  });
});

describe('bylaw log', () => {
  const entry = (time, agent, effect, name, more = {}) => ({
    ...{ version: 1, time, policy: 'team', session: 's', agent, caller: agent, tool: 'Bash', action: 'git push' },
    ...{ effect, by: { kind: 'capability', name }, cwd: '/', ...more },
  });
  const text = [
    entry('2020-03-01T10:00:00.000Z', 'qa', 'deny', 'push'),
    entry('2020-03-03T23:30:00.000Z', 'Explore', 'deny', 'push', { caller: 'others', action: 'a\n\u001b[2Jb' }),
    entry('2020-03-02T10:00:00.000Z', 'qa', 'warn', 'npm'),
  ].map((line) => `${JSON.stringify(line)}\n`);
  const dir = scratch({ '.bylaw/log/000001.jsonl': text.join('') });
  const log = (...args) =>
    bylaw(['log', ...args], { cwd: scratch(), env: { CLAUDE_CONFIG_DIR: dir, TZ: 'Asia/Tokyo' } });
  const agents = (...args) => JSON.parse(log('--json', ...args).stdout).entries.map(({ agent }) => agent);

  test('shows one line an entry, newest first, in local time', () => {
    expect(log().output.split('\n')).toEqual([
      '2020-03-04 08:30:00  deny  Explore  push  Bash a [2Jb',
      '2020-03-02 19:00:00  warn  qa       npm   Bash git push',
      '2020-03-01 19:00:00  deny  qa       push  Bash git push',
      '',
    ]);
  });

  test('filters', () => {
    expect(agents('--agent', 'others')).toEqual(['Explore']);
    expect(agents('--agent', 'qa', '--rule', 'push')).toEqual(['qa']);
    expect(agents('--since', '2020-03-04')).toEqual(['Explore']);
    expect(agents('--since', '2d')).toEqual([]);
    expect(agents('--since', '9999w')).toHaveLength(3);
    expect(log('--rule', 'psuh').stdout).toContain('Its rules: push and npm.');
    for (const since of ['yesterday', '2', '2020-02-30']) expect(log('--since', since).status).toBe(2);
  });

  test('counts by rule and agent', () => {
    expect(log('--summary').stdout.split('\n').slice(1, 3)).toEqual([
      '    2  deny    push  2020-03-04 08:30:00  Explore 1, qa 1',
      '    1  warn    npm   2020-03-02 19:00:00  qa 1',
    ]);
  });

  test('reads a file with a byte-order mark and CRLF', () => {
    const saved = readFileSync(logFile(logFolder(dir), 1), 'utf8').replaceAll('\n', '\r\n');
    expect(logged(scratch({ '.bylaw/log/000001.jsonl': `\ufeff${saved}` }))).toEqual(logged(dir));
  });

  test('counts an entry as damaged if its time cannot be sorted or shown', () => {
    const times = ['2020-03-01T10:00:00.000Z', 'March 2, 2020', '+275760-09-13T00:00:00.000Z'];
    const lines = times.map((time) => JSON.stringify(entry(time, 'qa', 'deny', 'push')));
    const { entries, unreadable } = logged(scratch({ '.bylaw/log/000001.jsonl': lines.join('\n') }));
    expect([entries.length, unreadable.first.map(({ line }) => line)]).toEqual([1, [2, 3]]);
  });

  test('says so when there is no log', () => {
    expect(bylaw(['log'], { cwd: scratch() })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('has no entries'),
    });
  });
});
