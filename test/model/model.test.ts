import { expect, test } from 'vitest';
import { compiled } from '../support/project.ts';

const hooks = (command) => ({ Stop: [{ hooks: [{ type: 'command', command }] }] });
const file = (frontmatter) => `---\n${JSON.stringify(frontmatter)}\n---\nText.\n`;

test('a hook or a setting is in the model however it got into the policy', () => {
  const policy = {
    version: 1,
    hooks: hooks('a'),
    settings: { model: 'opus' },
    extra: { hooks: hooks('b'), language: 'fr' },
    agents: { dev: { description: 'Works', hooks: hooks('d') } },
    skills: { plan: { extra: { hooks: hooks('e') } } },
    files: { '.': 'copied' },
  };
  const model = compiled(policy, {
    'copied/settings.local.json': `\ufeff${JSON.stringify({ hooks: hooks('c'), env: {} })}`,
    'copied/agents/team/x.md': file({ name: 'helper', hooks: hooks('f') }),
  });
  expect(
    model.hooks.map(({ handler, file, owner, path }) => [handler.command, file, owner?.name, path.join('.')]),
  ).toEqual([
    ['a', 'settings.json', undefined, 'hooks.Stop.0.hooks.0'],
    ['b', 'settings.json', undefined, 'extra.hooks.Stop.0.hooks.0'],
    ['c', 'settings.local.json', undefined, 'files..'],
    ['d', 'agents/dev.md', 'dev', 'agents.dev.hooks.Stop.0.hooks.0'],
    ['e', 'skills/plan/SKILL.md', 'plan', 'skills.plan.extra.hooks.Stop.0.hooks.0'],
    ['f', 'agents/team/x.md', 'helper', 'files..'],
  ]);
  expect(model.settings.map(({ key }) => key)).toEqual(['model', 'language', 'env']);
});

test('the rules know each copied skill or command that forks, and whom it starts', () => {
  const fork = (agent, more = {}) => file({ context: 'fork', agent, ...more });
  const policy = {
    version: 1,
    agents: { dev: { description: 'Works' } },
    skills: { own: {} },
    files: { '.': 'copied' },
  };
  const { rules } = compiled(policy, {
    'copied/agents/x.md': file({ name: 'helper' }),
    'copied/commands/a/b.md': fork('dev').replaceAll('\n', '\r\n'),
    'copied/commands/inline.md': file({ agent: 'dev' }),
    'copied/commands/own.md': fork('dev'),
    'copied/commands/typo.md': fork('Dev'),
    'copied/skills/help/SKILL.md': fork('helper', { name: 'assist' }),
  });
  expect(rules.skills).toEqual({
    own: {},
    help: { agent: 'helper', aliases: ['assist'] },
    'a:b': { agent: 'dev' },
    typo: { agent: 'general-purpose' },
  });
});

test.each([
  [['claude'], 'claude', ['dev', 'general-purpose']],
  [['plugin'], 'plugin', ['general-purpose', 'dev']],
  [['claude', 'plugin'], 'claude', ['dev', 'general-purpose']],
  [['claude', 'plugin'], 'plugin', ['general-purpose', 'dev']],
])('with the targets %j, copies in %s that fork dev and team:dev start %j', (targets, target, started) => {
  const capabilities = { writes: { tools: ['Write'] } };
  const policy = { version: 1, name: 'team', targets, capabilities, agents: { dev: { description: 'Works' } } };
  const { files } = compiled(
    { ...policy, files: { commands: 'c' } },
    {
      'c/bare.md': file({ context: 'fork', agent: 'dev' }),
      'c/full.md': file({ context: 'fork', agent: 'team:dev' }),
    },
  );
  const { skills } = JSON.parse(files.find(({ path }) => path === `${target}/hooks/bylaw/rules.json`).content);
  expect([skills.bare.agent, skills.full.agent]).toEqual(started);
});
