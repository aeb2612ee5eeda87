import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { compile } from '../../../src/compile.ts';
import { filesIn } from '../../../src/output/file.ts';
import { openPolicy } from '../../../src/policy/sources/disk.ts';
import { compiled, compileText, ROOT } from '../../support/project.ts';

const policy = (more = {}) => ({ version: 1, targets: ['pi'], ...more });
const paths = (more) => filesIn('pi', compiled(policy(more)).files).map(({ path }) => path);
const codes = (more) => compileText(policy(more), { a: 'text' }).diagnostics.map(({ code }) => code);
const agent = (fields, more = {}) => ({ agents: { a: { description: 'd', ...fields } }, ...more });
const noPush = { capabilities: { push: { tools: ['Bash(git push *)'] } } };
const noShell = { capabilities: { shell: { tools: ['group:shell'] } }, silence: ['no-search-tool'] };

describe('the pi target', () => {
  test.each([
    [{}, {}, 'read, bash, edit, write, grep', 'none'],
    [{ tools: 'Read, Glob, mcp__docs' }, {}, 'read, find, ls', 'none'],
    [{ tools: [] }, {}, 'none', 'none'],
    [{ disallowedTools: 'Write, Edit' }, {}, 'read, bash, grep', 'edit, write'],
    [{}, noShell, 'read, edit, write, grep, find, ls', 'bash'],
    [{}, noPush, 'read, bash, edit, write, grep', 'none'],
    [{ pi: { tools: '*', disallowed_tools: 'grep' } }, noShell, 'read, edit, write', 'bash, grep'],
    [
      { tools: 'Bash', pi: { tools: ['read', 'web_search'] } },
      { extraTools: ['web_search'] },
      'read, web_search',
      'none',
    ],
  ])('lists the tools of %j under %j', (fields, more, tools, disallowed_tools) => {
    const { content } = compiled(policy(agent(fields, more))).files.find(({ path }) => path === 'pi/agents/a.md');
    expect(parse(content.split('\n---\n')[0])).toEqual({ description: 'd', tools, disallowed_tools, isolated: false });
  });

  test('has no extension and replaces no built-in agent without a need', () => {
    expect(paths(agent({}))).toEqual(['agents/a.md']);
    expect(paths({ capabilities: { edits: { tools: ['group:write'] } } })).toEqual(
      ['briefings.json', 'index.js', 'log.cjs', 'pi.cjs', 'rules.json'].map((name) => `extensions/bylaw/${name}`),
    );
    const agents = { Explore: { external: true, can: ['push'] }, plan: { description: 'Ours' } };
    expect(paths({ ...noPush, agents }).filter((path) => path.startsWith('agents/'))).toEqual([
      'agents/Analysis.md',
      'agents/plan.md',
    ]);
  });

  test.each([
    ['pi-unguarded', agent({ pi: { extensions: false, tools: 'read' } }, noPush)],
    ['pi-unguarded', agent({ pi: { extensions: 'none' } }, noPush)],
    ['pi-unguarded', agent({ pi: { extensions: [] } }, noPush)],
    ['pi-unguarded', agent({ pi: { isolated: true } }, { checks: { c: { tools: ['Edit'], branch: 'x' } } })],
    ['pi-refuses', agent({ pi: { enabled: false } })],
    ['pi-refuses', agent({ pi: { tools: ['bash'] } }, noShell)],
    ['pi-refuses', agent({ pi: { tools: ['Agent'] } })],
    ['pi-refuses', agent({ pi: { tools: ['mcp__docs__get'] } })],
    ['pi-refuses', agent({ pi: { display_name: 'x'.repeat(101) } })],
    ['pi-refuses', { agents: { 'a..b': { description: 'd' } } }],
    ['unknown-tool', agent({ pi: { disallowed_tools: 'Write' } })],
    ['unknown-key', agent({ pi: { maxTurns: 5 } })],
    ['bad-value', agent({ pi: { thinking: 'hard' } })],
    ['pi-ignores', agent({ permissionMode: 'plan' })],
    ['pi-ignores', agent({ effort: 3 })],
    ['pi-ignores', agent({ isolation: 'remote' })],
    ['pi-ignores', agent({ tools: ['Grep', 'WebFetch'] })],
    ['pi-ignores', agent({ tools: ['Bash'], memory: 'user' })],
    ['pi-ignores', agent({ skills: ['theirs'] })],
    ['pi-ignores', agent({ briefing: 'Hello', pi: { extensions: false } })],
    ['pi-ignores', { skills: { s: { 'disallowed-tools': 'Bash' } } }],
    ['pi-ignores', { skills: { s: { prompt: 'Today is !`date`' } } }],
    ['pi-ignores', { settings: { permissions: { deny: ['WebFetch'] } } }],
    ['pi-ignores', { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } }],
    ['pi-ignores', { files: { 'CLAUDE.md': 'a' } }],
    ['pi-cannot-enforce', { capabilities: { c: { tools: ['Write', 'group:web'] } } }],
    ['pi-cannot-enforce', { skills: { s: {} }, capabilities: { c: { tools: ['Skill(s)'] } } }],
    ['pi-no-mcp', { capabilities: { c: { tools: ['mcp__docs'] } } }],
    ['pi-no-mcp', { capabilities: { c: { tools: ['mcp__docs'] } }, checks: { c: { tools: ['Edit'], branch: 'x' } } }],
    ['pi-no-fork', { skills: { s: { context: 'fork' } } }],
  ])('says %s for %j', (code, more) => {
    expect(codes(more)).toEqual([code]);
    expect(codes({ ...more, targets: ['claude'] }).filter((other) => other.startsWith('pi-'))).toEqual([]);
  });

  test('reads the words of a flag under extra as Claude Code does', () => {
    const isIgnored = (word) => codes({ skills: { s: { extra: { 'user-invocable': word } } } }).includes('pi-ignores');
    expect(['yes', 'no'].map(isIgnored)).toEqual([false, true]);
  });

  test('refuses a prompt for which pi would disable the agent', () => {
    expect([100_000, 100_001].map((length) => codes(agent({ prompt: 'x'.repeat(length) })))).toEqual([
      [],
      ['pi-refuses'],
    ]);
  });

  test('lets an agent do without extensions if no rule applies to it', () => {
    expect(codes(agent({ can: 'push', pi: { extensions: false } }, noPush))).toEqual([]);
    expect(codes(agent({ pi: { extensions: ['other'] } }, noPush))).toEqual([]);
  });
});

test('the root policy compiles for all targets, and POLICY.md keeps each limit, silenced or not', () => {
  const source = openPolicy(join(ROOT, 'policy.yaml'));
  const root = { ...parse(readFileSync(source.path, 'utf8')), targets: ['claude', 'plugin', 'pi'] };
  const build = (silence) => compile({ ...source, bytes: Buffer.from(JSON.stringify({ ...root, silence })) });
  const warned = new Set(build([]).diagnostics.map(({ code }) => code));
  expect(warned).toEqual(new Set(['pi-no-mcp', 'pi-no-labels', 'pi-no-fork', 'pi-cannot-enforce']));
  const silenced = build([...warned]);
  expect(silenced.diagnostics).toEqual([]);
  const review = silenced.compiled.files.find(({ path }) => path === 'POLICY.md').content;
  for (const words of ['cannot use the MCP tools', 'label flow does not run', 'pi does not fork']) {
    expect(review).toContain(words);
  }
});
