import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clientFolders, describeClient, runOnClient } from '../support/client.ts';
import { bylaw, scratch } from '../support/project.ts';
import { agent, importFiles } from './support.ts';
import { TEAM } from './team.ts';

async function listing(configDir: string) {
  const { init, main } = await runOnClient({ ...clientFolders(), configDir });
  const lines = main?.opening.split('\n').filter((line) => /^- [\w-]+: /.test(line));
  return { agents: init?.agents, skills: init?.skills, commands: init?.slash_commands, lines };
}

describeClient('on the real client', () => {
  test('an imported folder lists the same agents and skills as the hand-written one', async () => {
    const [dir, cwd] = [scratch(TEAM), scratch()];
    expect(bylaw(['import', '--dir', dir], { cwd }).status).toBe(0);
    expect(bylaw(['gen'], { cwd }).status).toBe(0);
    const before = await listing(dir);
    expect(before.agents).toEqual(expect.arrayContaining(['dev', 'qa', 'issue-creator']));
    expect(before.commands).toEqual(expect.arrayContaining(['review-pr', 'implement-phase', 'plan', 'standup']));
    expect(await listing(join(cwd, 'generated/claude'))).toEqual(before);
  });

  test('the agents that import calls not loaded are exactly those that the client drops', async () => {
    const group = '[{hooks: [{type: command, command: x}]}]';
    const files = {
      'agents/shape.md': agent('shape', 'hooks: {PreToolUse: [{matcher: Edit, action: block}]}'),
      'agents/later.md': agent('later', 'hooks: {PostToolUse: [{action: block}]}'),
      'agents/event.md': agent('event', `hooks: {Before: ${group}}`),
      'agents/text.md': agent('text', 'hooks: lint'),
      'agents/list.md': agent('list', 'hooks: []'),
      'agents/empty.md': agent('empty', 'hooks:'),
      'agents/stray.md': agent('stray', `PreToolUse: ${group}`),
      'agents/values.md': agent('values', 'color: teal\nmaxTurns: 0\nmemory: all\nbackground: yes\ntools: 5'),
      'agents/colon.md': agent('a:b'),
      'agents/dash.md': agent('"-dash"'),
      'agents/number.md': agent('7'),
      'agents/late.md': `\n${agent('late')}`,
      'agents/silent.md': '---\nname: silent\n---\n',
      'agents/blank.md': '---\nname: blank\ndescription: " "\n---\n',
      'agents/main.md': agent('main'),
    };
    const imported = importFiles(files);
    const dropped = imported.diagnostics.filter(({ code }) => code === 'not-loaded').map(({ file }) => file);
    const loaded = Object.keys(files).filter((path) => !dropped.includes(path));
    const builtIn = ['claude', 'Explore', 'general-purpose', 'Plan', 'statusline-setup'];
    const { agents } = await listing(imported.dir);
    expect(loaded).toHaveLength(6);
    expect(new Set(agents as string[])).toEqual(new Set([...builtIn, ...loaded.map((path) => path.slice(7, -3))]));
  });

  test('of two agents with one name, the policy holds the one that the client runs', async () => {
    const described = (text: string) => `---\nname: twin\ndescription: ${text}\n---\n`;
    const imported = importFiles({
      'agents/B.md': described('first'),
      'agents/a/z.md': described('second'),
      'agents/m.md': described('third'),
    });
    const { lines } = await listing(imported.dir);
    expect(lines).toContain(`- twin: ${imported.policy.agents.twin.description} (Tools: All tools)`);
  });
});
