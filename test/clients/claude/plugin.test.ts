import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { filesIn } from '../../../src/output/file.ts';
import { compiled, compileText, teamPolicy } from '../../support/project.ts';

const policy = (more = {}) => ({ version: 1, name: 'team', targets: ['plugin'], ...more });
const textAt = ({ files }, path: string) => filesIn('plugin', files).find((file) => file.path === path)?.content;
const frontmatterAt = (output, path: string) => parse(textAt(output, path).split('\n---\n')[0]);
const manifest = (more = {}) => JSON.parse(textAt(compiled(policy(more)), '.claude-plugin/plugin.json'));
const codes = (more, files = {}) => compileText(policy(more), files).diagnostics.map(({ code }) => code);
const hook = (event: string, matcher: string, command = 'true') => ({
  hooks: { [event]: [{ matcher, hooks: [{ type: 'command', command }] }] },
});

describe('the plugin', () => {
  test('has the scripts of the claude target, and finds them under its own root', () => {
    const output = teamPolicy({ targets: ['claude', 'plugin'] });
    const scripts = (target) => filesIn(`${target}/hooks/bylaw`, output.files);
    expect(scripts('plugin')).toEqual(scripts('claude'));
    const handlers = Object.values(JSON.parse(textAt(output, 'hooks/hooks.json')).hooks)
      .flat()
      .flatMap(({ hooks }) => hooks);
    expect(handlers).toHaveLength(14);
    for (const { command } of handlers) expect(command).toMatch(/^f="\$\{CLAUDE_PLUGIN_ROOT\}\/hooks\/bylaw\//);
  });

  test("prefixes the policy's own names, and no others", () => {
    const output = compiled(
      policy({
        agents: {
          dev: { description: 'd', tools: ['Read', 'Agent(dev, Plan)'], skills: 'a, theirs', observer: 'dev' },
          'general-purpose': { description: 'Ours' },
          'other:qa': { external: true },
        },
        skills: { a: { agent: 'dev' }, b: { agent: 'Plan' }, c: { agent: 'other:qa' }, d: { context: 'fork' } },
      }),
    );
    expect(frontmatterAt(output, 'agents/dev.md')).toMatchObject({
      tools: ['Read', 'Agent(team:dev, Plan)'],
      skills: ['team:a', 'theirs'],
      observer: 'team:dev',
    });
    expect(['a', 'b', 'c', 'd'].map((name) => frontmatterAt(output, `skills/${name}/SKILL.md`).agent)).toEqual([
      'team:dev',
      'Plan',
      'other:qa',
      'team:general-purpose',
    ]);
  });

  test('has a version that follows its contents, unless one is given', () => {
    const withPrompt = (prompt: string) => manifest({ skills: { a: { prompt } } }).version;
    expect(withPrompt('one')).toBe(withPrompt('one'));
    expect(withPrompt('one')).not.toBe(withPrompt('two'));
    expect(manifest({ plugin: { version: '1.2.0', author: 'Us' } })).toMatchObject({
      name: 'team',
      version: '1.2.0',
      author: { name: 'Us' },
    });
  });

  test.each([
    ['bad-name', { name: 'My Team' }],
    ['bad-name', { name: 'claude-rules' }],
    ['bad-name', { name: 'inline' }],
    ['unknown-key', { plugin: { hooks: './elsewhere.json' } }],
    ['bad-value', { plugin: { homepage: 'example.com' } }],
    ['output-collision', { files: { 'hooks/hooks.json': 'a' }, ...hook('Stop', '') }],
    ['plugin-ignores', { settings: { permissions: { deny: ['WebFetch'] } } }],
    ['plugin-ignores', { files: { 'rules/style.md': 'a' } }],
    ['plugin-ignores', { files: { 'CLAUDE.md': 'a' } }],
    ['plugin-ignores', { agents: { a: { description: 'd', permissionMode: 'plan' } } }],
    ['plugin-ignores', { agents: { a: { description: 'd', mcpServers: [{ db: { command: 'db' } }] } } }],
    ['plugin-ignores', { agents: { a: { description: 'd', ...hook('PreToolUse', 'Bash') } } }],
    ['plugin-renames', { agents: { Explore: { description: 'd' } } }],
    ['plugin-renames', { files: { '.mcp.json': 'a' } }],
    ['plugin-renames', { agents: { dev: { description: 'd' } }, ...hook('SubagentStop', 'dev') }],
    ['plugin-renames', { skills: { ship: {} }, ...hook('UserPromptExpansion', '^ship$') }],
    ['plugin-renames', hook('Stop', '', '"$CLAUDE_PROJECT_DIR"/.claude/hooks/a.sh')],
  ])('says %s for %j', (code, more) => {
    expect(codes(more, { a: 'text' })).toEqual([code]);
  });

  test('warns of nothing that it can hold, nor of anything when it is no target', () => {
    const held = { agents: { dev: { description: 'd' } }, files: { 'commands/a.md': 'a' } };
    expect(codes({ ...held, ...hook('SubagentStop', '^(team:)?dev$') }, { a: 'text' })).toEqual([]);
    expect(codes({ name: 'My Team', targets: ['claude'], settings: { model: 'opus' } })).toEqual([]);
  });
});
