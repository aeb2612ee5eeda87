import { expect, test } from 'vitest';
import { call, clientFolders } from '../support/client.ts';
import { describeInteractive, runInteractive } from '../support/interactive.ts';
import { bylaw, compiled, install, repository, scratch } from '../support/project.ts';
import { loggedRules } from './support.ts';

const POLICY = {
  version: 1,
  capabilities: { touch: { tools: ['Bash(touch *)'] } },
  agents: {
    dev: { description: 'Writes', prompt: 'Write.', can: ['touch'] },
    qa: { description: 'Reads', prompt: 'Read.' },
  },
};

/** Each has the name of another agent. */
const STARTS = [
  ['dev', 'qa'],
  ['qa', 'dev'],
  [undefined, 'helper'],
];

describeInteractive('teammates', () => {
  test.each(['in-process', 'tmux'])(
    'are replayed and logged by their type (%s)',
    { timeout: 240_000 },
    async (mode) => {
      const folders = clientFolders();
      install(compiled(POLICY), folders.configDir);
      repository(folders.projectDir);
      const touch = call('Bash', { command: 'touch a' });
      const settings = JSON.stringify({ permissions: { allow: ['Bash', 'Agent'] } });
      await runInteractive({
        ...folders,
        args: ['--teammate-mode', mode, '--permission-mode', 'default', '--settings', settings],
        env: { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' },
        main: [
          ...STARTS.map(([subagent_type, name]) =>
            call('Agent', { description: 'Work', prompt: `<${name}>`, subagent_type, name }),
          ),
          touch,
        ],
        subagents: Object.fromEntries(STARTS.map(([, name]) => [`<${name}>`, [touch, `ANSWER-${name}`]])),
        until: ([lead], heard) =>
          lead?.calls[STARTS.length]?.result !== undefined &&
          STARTS.every(([, name]) => heard.includes(`ANSWER-${name}`)),
        timeoutMs: 220_000,
      });
      const options = {
        cwd: scratch({ 'policy.yaml': JSON.stringify(POLICY) }),
        env: { CLAUDE_CONFIG_DIR: folders.configDir },
      };
      const { stopped, unjudged } = JSON.parse(bylaw(['replay', '--json'], options).stdout);
      const replayed = stopped.map(({ agent, effect, by }) => `${agent} ${effect} ${by.name}`).sort();
      expect(loggedRules(folders.configDir).sort()).toEqual(['general-purpose deny touch', 'qa deny touch']);
      expect([replayed, unjudged]).toEqual([['general-purpose deny touch', 'qa deny touch'], 0]);
    },
  );
});
