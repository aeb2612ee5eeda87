import { join } from 'node:path';
import { logFolder } from '../../src/history/log/format.ts';
import { readLog } from '../../src/history/log/read.ts';
import { payloadOf, runCommand } from '../clients/claude/run-guard.ts';
import { compiled, install, scratch } from '../support/project.ts';

export const POLICY = {
  version: 1,
  name: 'team',
  capabilities: {
    push: { tools: ['Bash(git push *)'], holders: 'none' },
    publish: { tools: ['Bash(npm publish *)'], holders: 'none', effect: 'ask' },
    npm: { tools: ['Bash(npm *)'], holders: 'none', effect: 'warn', reason: 'Use pnpm.' },
    edits: { tools: ['group:write'], gate: 'issue' },
  },
  gates: { issue: { match: '#\\d+' } },
  agents: {
    dev: { description: 'Implements.', prompt: 'You implement.', can: ['edits'] },
    qa: { description: 'Reviews.', prompt: 'You review.' },
  },
  skills: {
    build: { description: 'Build it.', agent: 'dev', prompt: 'Build $ARGUMENTS.' },
    review: { description: 'Review it.', agent: 'qa', prompt: 'Review $ARGUMENTS.' },
  },
};

export const logged = (configDir: string) => readLog(logFolder(configDir));

/** Oldest first, as `agent effect rule`. */
export const loggedRules = (configDir: string) =>
  logged(configDir)
    .entries.map(({ agent, effect, by }) => `${agent} ${effect} ${by.name}`)
    .reverse();

/** An installed policy, and its guard as a function. */
export function installedGuard(policy: object = POLICY) {
  const dir = install(compiled(policy), scratch());
  const script = `sh '${join(dir, 'hooks/bylaw/guard.sh')}'`;
  function bash(command: string, { agentType = undefined, before = '', configDir = dir } = {}) {
    const payload = payloadOf({ agentType, tool: 'Bash', input: { command } });
    const { status, stdout, stderr } = runCommand(before + script, configDir, payload);
    return { status, stdout, stderr };
  }
  return { dir, script, bash };
}
