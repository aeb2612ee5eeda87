// Allowances, and which lines count as sandboxed.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { repository, scratch } from '../support/project.ts';
import { covers, judge } from './verdicts.ts';

const agent = (fields = {}) => ({ description: 'Works', ...fields });
const writes = { tools: ['group:write', 'group:shell'], except: ['group:inspect'] };

describe('an allowance', () => {
  const verdict = judge(
    {
      capabilities: {
        writes,
        shell: { tools: ['group:shell'] },
        web: { tools: ['group:web'] },
        locks: { tools: ['Edit(**/*.lock)'], holders: 'none' },
      },
      checks: { branch: { tools: ['Bash(npm test --ci)'], branch: '^x' } },
      agents: { qa: agent({ allow: ['Bash(npm test *)', 'Edit(docs/**)', 'WebSearch'] }), other: agent() },
      others: { allow: ['WebFetch(domain:example.com)'] },
    },
    { checkoutOf: () => ({ root: '/nowhere', branch: 'main' }) },
  );

  test.each([
    ['qa', 'Bash', { command: 'npm test -- x' }, undefined],
    ['other', 'Bash', { command: 'npm test' }, 'writes'],
    ['qa', 'Bash', { command: 'npm test && rm x' }, 'writes'],
    ['qa', 'Bash', { command: 'npm test > x' }, 'writes'],
    ['qa', 'Bash', { command: './npm test' }, 'writes'],
    ['qa', 'Bash', { command: 'ls' }, 'shell'],
    ['qa', 'Bash', { command: 'npm test --ci' }, 'branch'],
    ['qa', 'Write', { file_path: 'docs/a.md' }, undefined],
    ['qa', 'Write', { file_path: 'docs/../a.md' }, 'writes'],
    ['qa', 'Write', { file_path: 'docs/a.lock' }, 'locks'],
    ['qa', 'WebSearch', {}, undefined],
    ['qa', 'WebFetch', { url: 'https://example.com' }, 'web'],
    ['Explore', 'WebFetch', { url: 'https://example.com' }, undefined],
    ['Explore', 'WebFetch', { url: 'https://example.org' }, 'web'],
  ])('%s: %s %j is stopped by %s', (caller, tool, input, by) => {
    expect(verdict(caller, tool, input).by?.name).toBe(by);
  });
});

describe('group:sandboxed', () => {
  const home = scratch({ '.claude/hooks/bylaw/sandboxed': '', 'repo/sub/a': '', 'repo/fake/sandboxed': '' });
  const cwd = repository(join(home, 'repo'));
  const own = join(home, '.claude/hooks/bylaw/sandboxed');
  mkdirSync(join(cwd, 'link'));
  symlinkSync(own, join(cwd, 'link/sandboxed'));
  const policy = {
    capabilities: {
      writes,
      push: { tools: ['Bash(git push *)'] },
      fetch: { tools: ['group:shell'], input: { command: 'curl' } },
      notes: { tools: ['Read(notes/**)'], except: ['group:sandboxed'] },
      keys: { tools: ['Read(keys/**)'] },
      deploy: { tools: ['Bash(make deploy *)'], except: ['group:sandboxed'] },
    },
    agents: { qa: agent({ allow: ['group:sandboxed'] }), dev: agent({ can: ['writes'] }), other: agent() },
  };
  const verdict = judge(policy, { cwd, home, configDir: join(home, '.claude') });
  const S = '~/.claude/hooks/bylaw/sandboxed';
  const run = (command, caller = 'qa') => verdict(caller, 'Bash', { command: command.replace(/\bS\b/g, S) });

  test.each([
    'S npm test',
    `${own} npm test`,
    '"$HOME/.claude/hooks/bylaw/sandboxed" npm test',
    'link/sandboxed npm test',
    'S npm test 2>&1 | tail -5',
    'timeout 60 S npm test',
    'cd sub && S npm test',
    'cd sub && cd - && S npm test',
    `cd ${cwd} && S npm test`,
    'S env CI=1 npm test',
    'S sudo rm -rf x',
    `S bash -c 'cd /; X=1 rm x > y; f() { eval "$Z"; }; f'`,
    "bash -c 'S npm test'",
    "S bash <<'EOF'\nrm x\nEOF",
    'S make deploy',
    'S bash -c "$X"',
  ])('lets %j through', (command) => {
    expect(run(command)).toEqual({ effect: 'allow' });
  });

  test.each([
    'npm test',
    'sandboxed npm test',
    'fake/sandboxed npm test',
    "'~/.claude/hooks/bylaw/sandboxed' npm test",
    "s='~/.claude/hooks/bylaw/sandboxed'; $s npm test",
    '$X/hooks/bylaw/sandboxed npm test',
    '~/.claude/hooks/*/sandboxed npm test',
    'cd sub; ../link/sandboxed npm test',
    'cd .. && S npm test',
    'cd - && S npm test',
    'env -C / S npm test',
    'S npm test; rm x',
    'S npm test > x',
    'S npm test | tee x',
    'S echo $(rm x)',
    'S cat <(rm x)',
    'S bash <<EOF\n$(rm x)\nEOF',
    'PATH=. S npm test',
    'HOME=. S npm test',
    'HOME=.; S npm test',
    'BYLAW_NODE=./x S npm test',
    'sudo S npm test',
    'npx S npm test',
    'BYLAW_NODE=./x; S npm test',
    'S true; $X',
    'find . -execdir S npm test \\;',
  ])('does not count %j', (command) => {
    expect(run(command).by?.name).toBe('writes');
  });

  test('in a repository of dotfiles it has to start where the caller is', () => {
    const inHome = judge(policy, {
      cwd: home,
      home,
      configDir: join(home, '.claude'),
      checkoutOf: () => ({ root: home }),
    });
    const effectOf = (command) => inHome('qa', 'Bash', { command }).effect;
    expect([effectOf(`${S} make`), effectOf(`cd repo && ${S} make`)]).toEqual(['allow', 'deny']);
  });

  test('a change of branch inside it does not count for what follows', () => {
    const checks = { topic: { tools: ['Bash(git commit *)'], notBranch: '^main$' } };
    const onMain = judge({ checks }, { cwd, home, checkoutOf: () => ({ root: cwd, branch: 'main' }) });
    const effectOf = (start) => onMain('main', 'Bash', { command: `${start} switch -c fix && git commit` }).effect;
    expect([effectOf('git'), effectOf(`${S} git`)]).toEqual(['allow', 'deny']);
  });

  test('in "tools" it covers what runs through the program', () => {
    const isCovered = covers({ tools: ['group:sandboxed'] });
    const lines = [`${S} make`, 'make', '$X'];
    expect(lines.map((command) => isCovered('Bash', { command }))).toEqual([true, false, false]);
  });

  test('is for the caller that is allowed it, in Bash and Monitor', () => {
    expect(run('S npm test', 'other').effect).toBe('deny');
    expect(verdict('qa', 'Monitor', { command: `${S} npm test` }).effect).toBe('allow');
    expect(verdict('qa', 'PowerShell', { command: `${S} npm test` }).effect).toBe('deny');
  });

  test.each([
    ['qa', 'S git push', 'push'],
    ['dev', "S sh -c 'git push'", 'push'],
    ['qa', 'S cat keys/a', 'keys'],
    ['qa', 'S curl x', 'fetch'],
    ['qa', 'S cat notes/a', undefined],
    ['qa', 'S cat < notes/a', 'notes'],
    ['dev', 'make deploy', 'deploy'],
    ['dev', 'S make deploy', undefined],
  ])('lists of commands and paths see inside it: %s, %j', (caller, command, by) => {
    expect(run(command, caller).by?.name).toBe(by);
  });

  test.each([
    ['npm test -- -t "a b"', 'S npm test -- -t "a b"'],
    ['CI=1 npm test', "S bash -c 'CI=1 npm test'"],
    ["npm test | tee 'a b'", `S bash -c 'npm test | tee '\\''a b'\\'''`],
    ['S npm test > out', "S bash -c 'npm test > out'"],
    ['cd / && S make', "S bash -c 'cd / && make'"],
    ['sandboxed npm test', 'S npm test'],
    ['source ./run.sh', "S bash -c 'source ./run.sh'"],
    ['time npm test', "S bash -c 'time npm test'"],
    ['(S npm test) > out', "S bash -c '(npm test) > out'"],
    ['sh -c "S npm test > out"', 'S sh -c "npm test > out"'],
    ['"/else where/hooks/bylaw/sandboxed" npm test', 'S npm test'],
  ])('the denial of %j gives a line that passes', (command, line) => {
    expect(run(command).message).toContain(`:\n${line.replace('S', S)}\n`);
    expect(run(line).effect).toBe('allow');
  });

  test('the denial names the program where it is, and only to a caller that may use it', () => {
    const moved = judge(policy, { cwd, home, configDir: '/my config' });
    expect(moved('qa', 'Bash', { command: 'make' }).message).toContain("\n'/my config/hooks/bylaw/sandboxed' make\n");
    expect(run('git push').message).not.toContain('sandbox');
    expect(run('make', 'other').message).not.toContain('sandbox');
    expect(verdict('qa', 'Write', { file_path: 'a' }).message).not.toContain('sandbox');
  });
});
