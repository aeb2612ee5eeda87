import { chmodSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installTargetOf } from '../../src/cli/install-options.ts';
import { compile } from '../../src/compile.ts';
import { openPolicy } from '../../src/policy/sources/disk.ts';
import { planPull, writePull } from '../../src/pull/index.ts';
import { snapshot, writeFiles } from '../support/project.ts';
import { applied, expectSettled, POLICY, SOURCES } from './support.ts';

const QA = 'agents/qa.md';
const DEV = 'agents/dev.md';

describe('an edit is pulled', () => {
  test('into the lines that it changes, and apply then needs no --force', () => {
    const team = applied();
    const { run, edit, source, installed } = team;
    edit(DEV, 'model: opus', 'model: haiku\nteam: red');
    edit(DEV, 'Then you test.', 'Then you test twice.');
    edit(QA, '  - Grep\n', '');
    edit(QA, '  - WebFetch\n', '  - WebFetch\n  - WebSearch\n');
    edit(QA, /$/, 'Sign your name.\n');
    edit('settings.json', 'Bash(pwd)', 'Bash(pwd -P)');
    edit('settings.json', '"timeout": 5', '"timeout": 9');
    expect(run('drift').stdout).toContain('Run "bylaw pull" to keep the edits');
    expect(run('apply').stdout).toContain('Run "bylaw pull" to keep the edits');

    expect(run('pull')).toMatchObject({ status: 0, stdout: expect.stringContaining('Pulled 8 edits into 2 files.') });
    expect(source('policy.yaml')).toBe(
      POLICY.replace('model: opus # the best', 'model: haiku # the best')
        .replace('Then you test.\n', 'Then you test twice.\n    extra:\n      team: red\n')
        .replace('Read, Grep, ', 'Read, ')
        .replace('[WebFetch]', '[WebFetch, WebSearch]')
        .replace('Bash(pwd)', 'Bash(pwd -P)')
        .replace('timeout: 5', 'timeout: 9'),
    );
    expect(source('prompts/qa.md')).toBe('You review.\n\nYou change nothing.\n\nSign your name.\n');
    expectSettled(team);
    expect(installed(QA)).toMatch(/Sign your name\.\n\n## Issue labels/);
  });

  test('into a shared prompt, and names the other agents that get it', () => {
    const team = applied();
    team.edit(QA, 'Be kind.', 'Be fair.');
    expect(team.run('pull').stdout).toContain('That also changes agents/dev.md');
    expect(team.source('prompts/common.md')).toBe('Be brief.\nBe fair.\n');
    expectSettled(team);
  });

  test('again and again without an apply between', () => {
    const team = applied();
    for (const [from, to] of [
      ['opus', 'haiku'],
      ['haiku', 'sonnet'],
    ]) {
      team.edit(DEV, from, to);
      team.edit('settings.json', from, to);
      expect(team.run('pull').status).toBe(0);
    }
    expect(team.source('policy.yaml')).toBe(POLICY.replaceAll('opus', 'sonnet'));
    team.editSource('policy.yaml', 'sonnet # the best', 'inherit');
    expectSettled(team);
  });

  test('beside a change of the policy to another part of the file', () => {
    const team = applied();
    team.editSource('policy.yaml', 'Builds.', 'Builds well.');
    team.edit(DEV, 'opus', 'haiku');
    expect(team.run('pull').status).toBe(0);
    expectSettled(team);
    expect(team.installed(DEV)).toMatch(/Builds well\.\n[\s\S]*model: haiku/);
  });

  test('from supporting files, scripts and copies', () => {
    const team = applied();
    const { dir, cwd, run, edit, source } = team;
    edit('skills/review/list.md', 'A list', 'The list');
    edit('hooks/done.sh', 'done', 'finished');
    edit('commands/hello.md', 'hello', 'hi');
    writeFiles(dir, {
      'skills/review/run.sh': '#!/bin/sh\n',
      'skills/notes/é a.md': 'New.',
      'skills/notes/.env': 'A=1',
      'commands/mine.md': 'Mine.',
    });
    expect(run('pull').status).toBe(0);
    expect(
      ['skills/review/list.md', 'scripts/done.sh', 'commands/hello.md', 'prompts/skills/notes/é a.md'].map(source),
    ).toEqual(['The list.\n', '#!/bin/sh\necho finished\n', 'Say hi.\n', 'New.']);
    expect(statSync(join(cwd, 'skills/review/run.sh')).mode & 0o100).toBe(0o100);
    expect(['prompts/skills/notes/.env', 'commands/mine.md'].filter((path) => existsSync(join(cwd, path)))).toEqual([]);
    expect(run('pull', 'commands/mine.md').status).toBe(0);
    expect(source('commands/mine.md')).toBe('Mine.');
    expectSettled(team);
  });

  test.each([
    ['CRLF and a byte-order mark', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ])('into files with %s, which they keep', (_name, saved) => {
    const { run, edit, cwd } = applied({
      'policy.yaml': saved(POLICY),
      'prompts/qa.md': saved(SOURCES['prompts/qa.md']),
    });
    edit(QA, 'You review.', 'You révise.\nSlowly.');
    edit(QA, 'name: qa', 'name: qa\ncolor: red');
    expect(run('pull').status).toBe(0);
    expect(readFileSync(join(cwd, 'prompts/qa.md'))).toEqual(saved('You révise.\nSlowly.\n\nYou change nothing.\n'));
    expect(readFileSync(join(cwd, 'policy.yaml'))).toEqual(
      saved(POLICY.replace('done.sh }]\n', 'done.sh }]\n    color: red\n')),
    );
  });

  test('only for the paths that are named, and not in a dry run', () => {
    const { run, edit, source, cwd, dir } = applied();
    edit(DEV, 'opus', 'haiku');
    edit(QA, 'You review.', 'You read.');
    const before = [snapshot(cwd), snapshot(dir)];
    const { sources } = JSON.parse(run('pull', '--dry-run', '--json').stdout);
    expect(sources.map(({ path }) => path)).toEqual(['prompts/qa.md', 'policy.yaml']);
    expect(run('pull', 'agents/qq.md')).toMatchObject({ status: 2, stderr: expect.stringContaining('agents/qa.md') });
    expect([snapshot(cwd), snapshot(dir)]).toEqual(before);
    expect(run('pull', join(dir, QA)).status).toBe(0);
    expect(source('prompts/qa.md')).toContain('You read.');
    expect(source('policy.yaml')).toBe(POLICY);
  });

  test.each([1, 2])('and undoing %i applies goes back to the start, while the policy keeps the edit', (applies) => {
    const { run, edit, dir, source } = applied();
    edit('commands/hello.md', 'hello', 'hi');
    edit(QA, 'You review.', 'You read.');
    edit(DEV, 'model: opus', 'model: "haiku"');
    expect(run('pull').status).toBe(0);
    if (applies === 2) expect(run('apply').status).toBe(0);
    for (let count = 0; count < applies; count += 1) expect(run('undo').status).toBe(0);
    expect(snapshot(dir)).toEqual({});
    expect(source('commands/hello.md') + source('prompts/qa.md')).toMatch(/Say hi\.\nYou read\./);
  });

  test.each([
    ['a comment in its frontmatter', 'name: qa', 'name: qa # mine'],
    ['a key that is given twice', 'name: qa', 'description: Mine.\nname: qa'],
    ['a repeated key in YAML that needs repair', 'name: qa', 'description: Mine: all\nname: qa'],
    ['an edit that was left', 'Hooks keep', 'Hooks hold'],
  ])('but undo keeps a file with %s', (_name, from, to) => {
    const { run, edit, installed } = applied();
    edit(QA, 'You review.', 'You read.');
    edit(QA, from, to);
    run('pull');
    run('undo');
    expect(installed(QA)).toContain(to);
  });

  test('and undo keeps a mode that was chosen since the apply', () => {
    const { run, edit, editSource, installed, dir } = applied();
    editSource('prompts/qa.md', 'You review.', 'You check.');
    run('apply');
    edit(QA, 'You check.', 'You read.');
    chmodSync(join(dir, QA), 0o600);
    expect([run('pull').status, run('undo').status]).toEqual([0, 0]);
    expect(installed(QA)).toContain('You review.');
    expect(statSync(join(dir, QA)).mode & 0o777).toBe(0o600);
  });
});

describe('a named agent or skill is added', () => {
  test('with its files, and with what it could do as one of the others', () => {
    const team = applied();
    writeFiles(team.dir, {
      'agents/my helper.md': '---\nname: helper\ndescription: Helps.\ncolor: teal\n---\nHelp.\n',
      'skills/ship/SKILL.md': '---\ndescription: Ship.\ncontext: fork\nagent: dev\n---\nShip it.\n',
      'skills/ship/steps.md': 'Steps.\n',
    });
    expect(team.run('pull').stdout).toContain('has no edits to pull');
    expect(team.run('pull', 'agents/my helper.md', 'skills/ship').status).toBe(0);
    expect(team.source('policy.yaml')).toMatch(
      /helper:\n {4}description: Helps\.[\s\S]*color: teal\n {4}can: \[edits\]\n/,
    );
    expect(team.source('policy.yaml')).toContain('    context: fork\n    agent: dev\n');
    expect(team.source('prompts/skills/ship/steps.md')).toBe('Steps.\n');
    expectSettled(team);
    expect(team.installed('agents/my helper.md')).toMatch(/Generated by bylaw[\s\S]*Help\.\n/);
  });

  test.each([
    ['agents/a.md', () => '---\nname: a\n---\nNo description.', 'does not load this agent'],
    ['agents/zz.md', () => '---\nname: dev\ndescription: Two.\n---\n', 'Has the name of agents.dev'],
    ['agents/b.md', (qa) => qa.replace('name: qa', 'name: b'), 'copy of a generated file'],
    ['CLAUDE.md', () => 'Rules.', 'List it under "files"'],
    ['.credentials.json', () => '{}', 'private'],
  ])('but not %s', (path, content, message) => {
    const { run, dir, cwd, installed } = applied();
    writeFiles(dir, { [path]: content(installed(QA)) });
    const before = snapshot(cwd);
    expect(run('pull', path)).toMatchObject({ status: 1, stdout: expect.stringContaining(message) });
    expect(snapshot(cwd)).toEqual(before);
  });
});

describe('an edit is not pulled', () => {
  test.each([
    [QA, '  - Write\n', '', 'qa lacks capabilities.edits (policy.yaml:5)'],
    [QA, 'timeout: 30', 'timeout: 1', "PreToolUse hook guard.sh is generated from the policy's rules"],
    [QA, 'timeout: 30', 'timeout: 30, timeuot: 1', 'no part of a hook'],
    [QA, 'Hooks keep', 'Hooks hold', '"## Issue labels" is generated from forge (policy.yaml:43)'],
    [QA, '## Issue labels', '## Labels', 'cannot be told from generated text'],
    [QA, 'name: qa', 'name: qb', 'Rename agents.qa'],
    [QA, 'sh "$f"\n', 'sh -x "$f"\n', 'is made from agents.qa.hooks.Stop.0.hooks.0.script'],
    [DEV, 'model: opus', 'color: teal\nmodel: opus', 'the policy has an error'],
    [DEV, /^---/, '', 'cannot read its frontmatter'],
    [DEV, 'You build.', `Use ghp_${'a1'.repeat(18)}.`, 'looks like a secret'],
    ['hooks/bylaw/block-edits.sh', /$/, 'exit 0\n', 'generated from capabilities.edits'],
    ['settings.json', /"Read\([^"]*"/, '"Read(x)"', 'generated from capabilities.secrets'],
    ['settings.json', /[\s\S]*/, '{}', 'may be an old copy'],
    ['settings.json', /}\s*$/, '', 'not valid JSON'],
  ])('in %s: %s', (path, from, to, message) => {
    const { run, edit, cwd, dir } = applied();
    edit(path, from, to);
    const before = [snapshot(cwd), snapshot(dir)];
    expect(run('pull')).toMatchObject({ status: 1, stdout: expect.stringContaining(message) });
    expect([snapshot(cwd), snapshot(dir)]).toEqual(before);
  });

  test('but the rest of the file is, and apply still refuses to replace it', () => {
    const { run, edit, source } = applied();
    edit(QA, 'Hooks keep', 'Hooks hold');
    edit(QA, 'You review.', 'You read.');
    expect(run('pull').status).toBe(1);
    expect(source('prompts/qa.md')).toBe('You read.\n\nYou change nothing.\n');
    expect(run('apply').status).toBe(1);
  });

  test.each([
    [DEV, 'model: opus # the best', 'Builds.'],
    ['settings.json', 'model: opus\n', 'say hello'],
  ])('nor anything else of %s, if the policy changed the same thing', (path, inPolicy, other) => {
    const { run, edit, editSource, source } = applied();
    editSource('policy.yaml', inPolicy, inPolicy.replace('opus', 'sonnet'));
    const before = source('policy.yaml');
    edit(path, 'opus', 'haiku');
    edit(path, other, 'Other');
    edit(QA, 'You review.', 'You read.');
    expect(run('pull')).toMatchObject({ status: 1, stdout: expect.stringContaining('both here and in the policy') });
    expect(source('policy.yaml')).toBe(before);
    expect(source('prompts/qa.md')).toContain('You read.');
  });

  test('if another agent has a different edit to the same prompt file', () => {
    const { run, edit, installed } = applied();
    edit(QA, 'Be kind.', 'Be fair.');
    edit(DEV, 'Be kind.', 'Be quick.');
    expect(run('pull')).toMatchObject({ status: 1, stdout: expect.stringContaining('same source as agents/dev.md') });
    expect(run('apply').status).toBe(1);
    expect(installed(QA)).toContain('Be fair.');
  });

  test('if it deletes a file, until that is named', () => {
    const team = applied({ 'skills/review/old.md': 'Old.' });
    rmSync(join(team.dir, 'skills/review/old.md'));
    expect(team.run('pull')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('bylaw pull skills/review/old.md'),
    });
    expect(team.source('skills/review/old.md')).toBe('Old.');
    expect(team.run('pull', 'skills/review/old.md').status).toBe(0);
    expect(existsSync(join(team.cwd, 'skills/review/old.md'))).toBe(false);
    expectSettled(team);
  });

  test('into a read-only file', () => {
    const { run, edit, cwd } = applied();
    chmodSync(join(cwd, 'prompts/qa.md'), 0o444);
    edit(QA, 'You review.', 'You read.');
    expect(run('pull')).toMatchObject({ status: 1, stdout: expect.stringContaining('prompts/qa.md is read-only') });
  });
});

describe('with extends', () => {
  const base = (name) =>
    `version: 1\nagents:\n  ${name}:\n    description: D.\n    model: opus\n    color: red\n    prompt: { file: p.md }\n`;
  const files = {
    'policy.yaml': 'version: 1\nextends: [team/base.yaml, shared/base.yaml]\n',
    'team/base.yaml': base('near'),
    'team/p.md': 'Near.\n',
    'node_modules/shared/base.yaml': base('far'),
    'node_modules/shared/p.md': 'Far.\n',
  };

  test('a local base gets the edits to its own keys and files, and the policy gets a new agent', () => {
    const team = applied(files);
    team.edit('agents/near.md', /opus([\s\S]*)Near/, 'haiku$1Close');
    writeFiles(team.dir, { 'agents/new.md': '---\nname: new\ndescription: New.\n---\nNew.\n' });
    expect(team.run('pull', 'agents').status).toBe(0);
    expect(team.source('team/base.yaml')).toBe(base('near').replace('opus', 'haiku'));
    expect(team.source('team/p.md')).toBe('Close.\n');
    expect(team.source('policy.yaml')).toContain('agents:\n  new:\n');
    expectSettled(team);
  });

  test('a package is never written: the policy overrides a key, and the rest is reported', () => {
    const { run, edit, cwd, source } = applied(files);
    const before = snapshot(join(cwd, 'node_modules'));
    edit('agents/far.md', /opus\ncolor: red([\s\S]*)Far/, 'haiku$1Distant');
    const { notPulled } = JSON.parse(run('pull', '--json').stdout);
    expect(notPulled.map(({ message }) => message)).toEqual([
      expect.stringMatching(/the prompt.*is in a package/),
      expect.stringMatching(/color.*which pull never changes/),
    ]);
    expect(source('policy.yaml')).toBe(`${files['policy.yaml']}agents:\n  far:\n    model: haiku\n`);
    expect(snapshot(join(cwd, 'node_modules'))).toEqual(before);
  });
});

test('a write that fails takes back those before it', async () => {
  const { edit, cwd, dir } = applied();
  edit(QA, 'You review.', 'You read.');
  edit(DEV, 'opus', 'haiku');
  writeFiles(dir, { 'skills/notes/new.md': 'New.' });
  const source = openPolicy(join(cwd, 'policy.yaml'));
  const build = { ...compile(source).compiled, source };
  const target = installTargetOf(build, { dir, target: 'claude' });
  const plan = planPull(build, target, []);
  writeFileSync(join(cwd, 'policy.yaml'), `${POLICY}# Saved meanwhile.\n`);
  const before = [snapshot(cwd), snapshot(dir)];
  expect(plan.steps).toHaveLength(3);
  expect(await writePull(build, target, plan)).toEqual({
    path: 'policy.yaml',
    cause: 'another program changed it meanwhile',
  });
  expect([snapshot(cwd), snapshot(dir)]).toEqual(before);
});
