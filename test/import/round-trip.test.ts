import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { compiled, compileText, install, rootPolicy, scratch } from '../support/project.ts';
import { agent, expectGivenBack, hook, importDir, importFiles, settings, skill, textAt } from './support.ts';
import { TEAM } from './team.ts';

test('a hand-written folder becomes a tidy policy', () => {
  const imported = importFiles(TEAM);
  expectGivenBack(imported);
  expect([...imported.output.keys()].sort()).toEqual(
    Object.keys(TEAM)
      .filter((path) => path !== 'agents/lead.md')
      .sort(),
  );
  expect(imported.left).toEqual({ 'agents/lead.md': 'not an agent to Claude Code' });
  expect(imported.output.get('skills/review-pr/scripts/fetch.sh')?.mode).toBe(0o755);
  expect(imported.text).toMatchInlineSnapshot(`
    "# yaml-language-server: $schema=generated/policy.schema.json
    version: 1
    name: personal
    scope: user

    agents:
      dev:
        description: "Implements one issue. Examples: a fix, a feature"
        disallowedTools: mcp__docs__create_note, mcp__docs__update_note, mcp__docs__delete_note
        isolation: worktree
        prompt: {file: prompts/agents/dev.md}

      issue-creator:
        description: Files issues
        disallowedTools:
          - Write
          - Edit
          - Bash
          - mcp__docs__create_note
          - mcp__docs__update_note
          - mcp__docs__delete_note
        maxTurns: "5"
        prompt: {file: prompts/agents/issue-creator.md, verbatim: true}

      qa:
        description: Reviews a pull request
        # It must never change what it reviews.
        disallowedTools: Write, Edit, Bash, mcp__docs__create_note, mcp__docs__update_note, mcp__docs__delete_note
        hooks:
          PreToolUse:
            - matcher: Write|Edit
              hooks:
                - type: command
                  command: ~/.claude/hooks/block-writes.sh
        prompt: {file: prompts/agents/review/quality.md}
        output: agents/review/quality.md
        extra:
          color: magenta

    skills:
      implement-phase:
        description: Implement a phase
        context: fork
        agent: dev
        prompt: {file: prompts/skills/implement-phase/SKILL.md}
        extra:
          disable-model-invocation: "yes"

      plan:
        prompt: {file: prompts/skills/plan/SKILL.md}

      review-pr:
        name: review-pr
        description: Review a pull request
        context: fork
        agent: qa
        prompt: {file: prompts/skills/review-pr/SKILL.md}
        files: prompts/skills/review-pr
        extra:
          argument-hint: [number]

    hooks:
      PreToolUse:
        - matcher: Task
          hooks:
            - type: command
              command: ~/.claude/hooks/check-spawn.sh

    settings:
      permissions:
        deny: [Read(./.env)]

    files:
      commands: files/commands
      rules: files/rules
      hooks: files/hooks
    "
  `);
});

test.each([
  ['no final newline', 'x'],
  ['nothing', ''],
  ['blank lines first', '\n\n x\n\n'],
  ['CRLF', 'a\r\nb\r\n'],
  ['mixed line endings', 'a\rb\r\nc\n'],
  ['a byte-order mark', '\ufeffx\n'],
  ['template syntax and a rule', '{{#if x}} {{{y}}}\n---\n$ARGUMENTS é 🙂\n'],
])('a body with %s keeps its bytes', (_, body) => {
  const imported = importFiles({ 'agents/a.md': agent('a', '', body), 'skills/s/SKILL.md': skill('', body) });
  expect(imported.found).toEqual([]);
  for (const path of ['agents/a.md', 'skills/s/SKILL.md']) {
    expect(textAt(imported, path)?.replace(/^---\n.*?\n---\n/s, '')).toBe(body);
  }
});

test('frontmatter keys that mean something in a policy stay frontmatter', () => {
  const keys = 'prompt: {file: secret}\ncan: [x]\noutput: x\nfiles: x\nexternal: true\nextra: 1\nsilence: [x]';
  const imported = importFiles({ 'agents/a.md': agent('a', keys), 'skills/s/SKILL.md': skill(keys) });
  expect(imported.policy.agents.a.extra).toEqual(parse(keys));
  expect(imported.policy.skills.s.extra).toEqual(parse(keys));
  expectGivenBack(imported);
});

test('supporting files keep their bytes, whatever they hold', () => {
  const font = Uint8Array.of(0, 255, 13, 10, 128);
  const files = { 'skills/s/a.ttf': font, 'skills/s/.keep': '', 'skills/s/é x/SKILL.md': 'a\r\n' };
  const imported = importFiles({ 'skills/s/SKILL.md': skill(), ...files });
  expect([...imported.output.keys()]).toEqual(expect.arrayContaining(Object.keys(files)));
  expectGivenBack(imported);
});

test.each([
  ['a reserved name', { 'agents/a.md': agent('main') }],
  ['names that the client confuses', { 'agents/0.md': agent('my-dev'), 'agents/a.md': agent('my_dev') }],
  ['Latin-1 text', { 'agents/a.md': Buffer.from(agent('a', '', 'caf\xe9'), 'latin1') }],
  ['a key that no policy may have', { 'agents/a.md': agent('a', '__proto__: 1') }],
  ['runaway nesting', { 'agents/a.md': agent('a', `x: ${'['.repeat(80)}${']'.repeat(80)}`) }],
])('an agent with %s is copied unchanged', (_, files) => {
  const imported = importFiles(files);
  expect(imported.policy.files).toEqual({ 'agents/a.md': 'files/agents/a.md' });
  expect(imported.found).toEqual([expect.stringMatching(/^agents\/a.md:.* copied-as-is$/)]);
  expectGivenBack(imported);
});

test('hooks keep their order when some go under extra', () => {
  const PreToolUse = [hook('a'), { id: 'x', ...hook('b') }, hook('c', 'Bash', { timeout: 5000 })];
  const hooks = { PreToolUse, Stop: [], Later: [hook('d')], PostToolUse: [hook('e', 'Edit', { once: 'yes' })] };
  const imported = importFiles(settings({ hooks }));
  expect(imported.policy.hooks).toEqual({ PreToolUse: [hook('a')], Stop: [] });
  expect(JSON.parse(textAt(imported, 'settings.json') ?? '')).toEqual({ hooks });
  const excerpts = imported.diagnostics.map(({ code, sourceLine }) => `${code} ${sourceLine.trim()}`);
  expect(excerpts).toEqual([
    'unchecked-extra "id": "x",',
    'timeout-in-ms "timeout": 5000',
    'dead-hook "Later": [',
    'dead-hook "once": "yes"',
  ]);
});

test.each([{}, { hooks: {} }, { hooks: null }, { hooks: [] }, { hooks: { Stop: null } }, { model: 5, '<<': { a: 1 } }])(
  'the settings %j come back as they were',
  (value) => {
    expect(JSON.parse(textAt(importFiles(settings(value)), 'settings.json') ?? '')).toEqual(value);
  },
);

test('a folder that bylaw generated keeps its guards, and says what they have become', () => {
  const imported = importDir(install(rootPolicy(), scratch()));
  expectGivenBack(imported);
  expect(imported.left).toEqual({});
  expect(imported.output.has('hooks/bylaw/block-write-tools.sh')).toBe(true);
  expect(imported.diagnostics.filter(({ code }) => code !== 'fork-ignores-isolation')).toMatchObject([
    { code: 'generated-folder', message: expect.stringContaining('still apply') },
  ]);
  expect(imported.text).not.toContain('Do not edit');
});

test('a deny list that agents share is offered as a capability, which strips the same tools', () => {
  const { suggestions } = importFiles(TEAM);
  expect(suggestions.map(({ name, agents }) => [name, agents])).toEqual([
    ['docs-tools', ['dev', 'issue-creator', 'qa']],
    ['write-tools', ['issue-creator', 'qa']],
  ]);
  const pasted = parse(suggestions[1].yaml);
  for (const entry of Object.values<object>(pasted.agents)) Object.assign(entry, { description: 'x' });
  const { rules } = compiled({ version: 1, ...pasted, agents: { ...pasted.agents, dev: { description: 'x' } } });
  expect(rules.native?.qa.stripped).toEqual(expect.arrayContaining(['Write', 'Edit', 'Bash']));
  expect(rules.native?.dev.stripped).toEqual([]);
});

test.each([
  ['a shell that can write', 'tools: Read, Bash', { except: ['group:inspect'] }],
  ['brackets that limit nothing', 'tools: Write, Bash(git diff:*)', { except: ['Bash(git diff:*)'] }],
])('%s is offered a capability that compiles', (_, tools, capability) => {
  const { suggestions, policy, files } = importFiles({ 'agents/a.md': agent('a', tools) });
  const { capabilities, agents } = parse(suggestions[0].yaml);
  expect(Object.values(capabilities)).toMatchObject([capability]);
  const merged = { ...policy, capabilities, agents: { a: { ...policy.agents.a, ...agents.a } } };
  expect(compileText(merged, Object.fromEntries(files.map(({ path, bytes }) => [path, bytes]))).compiled).toBeDefined();
});
