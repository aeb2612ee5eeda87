import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compileText, scratch } from '../support/project.ts';
import { agent, expectGivenBack, hook, importDir, importFiles, settings, skill } from './support.ts';

const AGENT = 'agents/a.md';
const SKILL = 'skills/s/SKILL.md';

describe('a key that the policy would refuse', () => {
  test.each([
    [AGENT, 'allowed-tools: [Read]', '4:1 dead-restriction', /the agent is unrestricted.*"tools"/],
    [AGENT, 'allowedTools: [Read]', '4:1 dead-restriction', /the agent is unrestricted/],
    [AGENT, 'disallowed-tools: Write', '4:1 dead-restriction', /takes no tool away.*"disallowedTools"/],
    [AGENT, 'tools: Write, Bash(git diff:*)', '4:15 dead-restriction', /plain Bash, and grants all of it/],
    [AGENT, 'disallowedTools: [Read(.env)]', '4:19 dead-restriction', /strips all of it/],
    [AGENT, 'disallowedTools: [mcp__s__create_*]', '4:19 dead-restriction', /silently ignores/],
    [AGENT, 'disallowedTools: [Wrte]', '4:19 dead-restriction', /names no tool.*"Write"/],
    [AGENT, 'tools:', '4:1 dead-restriction', /the agent is unrestricted/],
    [AGENT, 'tools: [Write, Grep, WriteFile]', '4:22 ignored-value', /Unknown tool "WriteFile"/],
    [AGENT, 'color: magenta', '4:8 ignored-value', /"magenta". Claude Code ignores it/],
    [AGENT, 'background: yes', '4:13 ignored-value', /ignores "background: yes"/],
    [AGENT, 'level: 3', '4:1 unchecked-extra', /does not know "level"/],
    [AGENT, 'hooks:\n  PreToolUse:\n    - action: block', '6:7 not-loaded', /does not load this agent at all/],
    [AGENT, 'hooks:\n  PostToolUse:\n    - action: block', '6:7 dead-hook', /skips this/],
    [SKILL, 'agent: Explore', '3:1 dead-restriction', /Without "context: fork" Claude Code ignores "agent"/],
    [SKILL, 'context: Some background', '3:10 ignored-value', /runs inline/],
    [SKILL, 'tools: Read', '3:1 dead-restriction', /"allowed-tools"/],
    [SKILL, 'user_invocable: false', '3:1 ignored-value', /Did you mean "user-invocable"/],
    [SKILL, 'user-invocable: no', '3:17 unchecked-extra', /reads "no" as false/],
    [SKILL, 'hooks:\n  PreToolUse: [x]', '4:16 dead-hook', /none of this skill's hooks/],
  ])('in %s, %j is kept, and import and gen say the same of it', (path, line, where, words) => {
    const imported = importFiles({ [path]: path === AGENT ? agent('a', line) : skill(line) });
    const { extra } = imported.policy.agents?.a ?? imported.policy.skills.s;
    expect(Object.keys(extra)).toEqual([line.split(':')[0]]);
    expect(imported.found).toEqual([`${path}:${where}`]);
    expect(imported.said).toMatch(words);
    expect(imported.genWarnings.map(({ message }) => message)).toEqual([imported.diagnostics[0].message]);
    expectGivenBack(imported);
  });

  test('is an error once the policy has guards', () => {
    const policy = { version: 1, extra: { model: 5 } };
    expect(compileText(policy).diagnostics).toMatchObject([{ code: 'not-loaded' }]);
    const guarded = compileText({ ...policy, capabilities: { web: { tools: ['group:web'] } } });
    expect(guarded.diagnostics).toMatchObject([{ code: 'bad-setting', severity: 'error' }]);
  });
});

test('ordinary spellings need no warning', () => {
  const imported = importFiles({
    [AGENT]: agent('Any Name', 'tools: Grep Write, Task, mcp__s\nmaxTurns: "15"\neffort: "8"\nbackground: true'),
    [SKILL]: skill('context: fork\nagent: Any Name\nallowed-tools: Bash(git add:*)'),
    ...settings({ newerSetting: true, hooks: { PreToolUse: [hook('true', 'Edit|MultiEdit|mcp__s__.*')] } }),
  });
  expect(imported.found).toEqual([]);
  expect(imported.text).not.toContain('extra');
});

test('a skill that forks into a misspelt agent is said to run unrestricted', () => {
  const imported = importFiles({ [AGENT]: agent('auditor'), [SKILL]: skill('context: fork\nagent: audtor') });
  expect(imported.found).toEqual([`${SKILL}:4:8 dead-restriction`]);
  expect(imported.said).toMatch(/unrestricted general-purpose.*Did you mean "auditor"/);
  expectGivenBack(imported);
});

test.each([
  ['Bash(git commit*)', /"matcher: Bash".*"if: Bash\(git commit\*\)"/],
  ['mcp__docs', /"mcp__docs__\.\*"/],
])('the matcher %s is kept, with the one that would match', (matcher, hint) => {
  const imported = importFiles(settings({ hooks: { PreToolUse: [hook('true', matcher)] } }));
  expect(imported.found).toEqual(['settings.json:5:20 dead-hook']);
  expect(imported.said).toMatch(hint);
  expectGivenBack(imported);
});

test('two skills with one name are both kept', () => {
  const imported = importFiles({ [SKILL]: skill('name: s'), 'skills/s-copy/SKILL.md': skill('name: s') });
  expect(imported.found).toEqual(['skills/s-copy/SKILL.md:3:7 ignored-value']);
  expectGivenBack(imported);
});

test('brackets that never close are reported, in frontmatter and in settings', () => {
  const brackets = '['.repeat(100_000);
  const imported = importFiles({ [AGENT]: agent('a', `x:\n  - ${brackets}`), 'settings.json': `{"a":${brackets}` });
  expect(imported.diagnostics).toMatchObject([{ code: 'not-loaded' }, { code: 'not-loaded' }]);
});

test('a no-break space that keeps an agent from loading is named', () => {
  const imported = importFiles({ [AGENT]: '---\nname: a\ndescription:\u00a0Reviews\ntools: Read\n---\nBody\n' });
  expect(imported.found).toEqual([`${AGENT}:3:13 not-loaded`]);
  expect(imported.said).toContain('no-break space');
});

test('a colon in a description is read, reported and written in quotes', () => {
  const imported = importFiles({ [AGENT]: '---\nname: a\ndescription: Reviews code. Examples: a refactor\n---\nx' });
  expect(imported.found).toEqual([`${AGENT}:3:1 repaired-yaml`]);
  expect(imported.output.get(AGENT)?.content).toContain('description: "Reviews code. Examples: a refactor"');
});

test.each([
  ['dashes in a value', agent('a', 'model: a --- b\ntools: Read'), '4:10 cut-by-dashes'],
  ['a closing row of dashes', agent('a').replace(/---\nBody/, '-------\nBody'), '4:1 cut-by-dashes'],
  ['a comment in a value', agent('a', 'initialPrompt: Fix #42'), '4:16 cut-by-comment'],
  ['a repeated key', agent('a', 'model: opus\nmodel: haiku'), '5:1 overridden-key'],
  ['a BOM and CRLF', `\ufeff${agent('a', 'color: teal').replaceAll('\n', '\r\n')}`, '4:8 ignored-value'],
])('%s is reported at its position', (_, text, where) => {
  const imported = importFiles({ [AGENT]: text });
  expect(imported.found).toEqual([`${AGENT}:${where}`]);
  expectGivenBack(imported);
});

test('what is no agent or skill to the client stays unmanaged, with a warning if it was meant as one', () => {
  const imported = importFiles({
    'agents/README.md': '# Agents\n\n```\n---\nname: example\n---\n```\n',
    'agents/data.json': '{}',
    'agents/broken.md': agent('broken', 'x: a\nb'),
    'agents/late.md': `<!-- note -->\n${agent('late')}`,
    'agents/old-mac.md': agent('old').replaceAll('\n', '\r'),
    'agents/wide.md': Buffer.from(`\ufeff${agent('wide')}`, 'utf16le'),
    'skills/group/deep/SKILL.md': skill(),
    'skills/rules.json': '{}',
  });
  expect(Object.keys(imported.left)).toHaveLength(8);
  expect([...imported.output.keys()]).toEqual(['settings.json']);
  expect(imported.found).toEqual([
    'agents/broken.md:5:1 not-loaded',
    'agents/late.md:2:1 not-loaded',
    'agents/old-mac.md:1:1 not-loaded',
    'agents/wide.md:1:1 not-loaded',
    'skills/group/deep/SKILL.md:1:1 not-loaded',
  ]);
});

test('a skill whose frontmatter the client cannot read is copied, and said to run inline', () => {
  const imported = importFiles({ [SKILL]: `\n${skill('context: fork')}`, 'skills/s/notes.md': 'x' });
  expect(imported.policy.files).toEqual({ 'skills/s': 'files/skills/s' });
  expect(imported.said).toContain('runs it inline');
  expectGivenBack(imported);
});

test.each([
  ['{\n  // note\n  "model": "opus"\n}', '2:3'],
  ['{\n  "model": "opus",\n}', '3:1'],
  ['[]', '1:1'],
])('settings that do not parse, %j, are left out', (text, where) => {
  const imported = importFiles({ 'settings.json': text });
  expect(imported.found).toEqual([`settings.json:${where} not-loaded`]);
  expect(imported.left).toEqual({ 'settings.json': 'not valid JSON' });
});

describe('hook scripts', () => {
  const codesFor = (command: string, more = {}, place = '.claude') => {
    const home = scratch({
      [`${place}/hooks/a.py`]: '#!/usr/bin/env python3\n',
      [`${place}/hooks/plain.sh`]: 'exit 2\n',
      [`${place}/hooks/env.sh`]: '#!/bin/sh\necho "$CLAUDE_TOOL_INPUT"\n',
      [`${place}/hooks/own.sh`]: '#!/bin/sh\nTOOL_INPUT=$(jq .tool_input)\necho "$TOOL_INPUT"\n',
      [`${place}/settings.json`]: JSON.stringify({ hooks: { PreToolUse: [hook(command, 'Bash', more)] } }),
      'bin/there.sh': '#!/bin/sh\n',
    });
    return importDir(join(home, place), { home }).diagnostics.map(({ code }) => code);
  };

  test('one under ~ is found, and a timeout in milliseconds is reported', () => {
    expect(codesFor('~/.claude/hooks/a.py', { timeout: 5000 })).toEqual(['timeout-in-ms']);
  });

  test.each([
    ['python3 "$HOME/.claude/hooks/a.py" --flag', []],
    ['"${CLAUDE_CONFIG_DIR:-$HOME/.claude}"/hooks/a.py', []],
    ['~/bin/there.sh', []],
    ['$TOOLS/gone.sh', []],
    ['$CLAUDE_PROJECT_DIR/.claude/hooks/gone.sh', []],
    ['[ -x ~/bin/gone.sh ] && ~/bin/gone.sh', []],
    ['sh ~/.claude/hooks/plain.sh >> ~/.claude/gone.log', []],
    ['~/.claude/hooks/own.sh', []],
    ['~/.claude/hooks/gone.sh', ['missing-script']],
    ['cd /tmp && uv run ${HOME}/bin/gone.py', ['missing-script']],
    ['~/.claude/hooks/plain.sh', ['dead-hook']],
    ['~/.claude/hooks/env.sh', ['input-from-environment']],
    ['prettier --write "$CLAUDE_FILE_PATHS"', ['input-from-environment']],
    ['python3 .claude/hooks/a.py', ['relative-hook-path']],
  ])('in user scope, %s gives %j', (command, codes) => {
    expect(codesFor(command)).toEqual(codes);
  });

  test.each([
    ['"$CLAUDE_PROJECT_DIR"/.claude/hooks/a.py', {}, []],
    ['"$CLAUDE_PROJECT_DIR"/.claude/hooks/gone.py', {}, ['missing-script']],
    ['$CLAUDE_PROJECT_DIR/tools/gone.sh', {}, ['missing-script']],
    ['python3', { args: ['${CLAUDE_PROJECT_DIR}/.claude/hooks/a.py'] }, []],
    ['sh', { args: ['~/bin/there.sh'] }, ['dead-hook']],
  ])('in project scope, %s %j gives %j', (command, more, codes) => {
    expect(codesFor(command, more, 'my app/.claude')).toEqual(codes);
  });

  test('those outside hooks/ come along, with the libraries of a scripts folder', () => {
    const dir = scratch({
      'scripts/check.py': 'import lib\n',
      'scripts/lib.py': '',
      'statusline.sh': '#!/bin/sh\n',
      'unused.sh': '#!/bin/sh\n',
      ...settings({
        statusLine: { type: 'command', command: '~/.claude/statusline.sh' },
        hooks: { Stop: [hook('python3 ~/.claude/scripts/check.py', '')] },
      }),
    });
    chmodSync(join(dir, 'statusline.sh'), 0o700);
    const imported = importDir(dir);
    expect([...imported.output.keys()]).toEqual([
      'scripts/check.py',
      'scripts/lib.py',
      'settings.json',
      'statusline.sh',
    ]);
    expect(imported.left).toEqual({ 'unused.sh': 'not read' });
  });

  test('one with CRLF endings is named', () => {
    expect(importFiles({ 'hooks/a.sh': '#!/bin/sh\r\n' }).found).toEqual(['hooks/a.sh:1:1 crlf-script']);
  });
});
