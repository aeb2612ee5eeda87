import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { matcherMatches } from '../../../src/clients/claude/facts/hooks.ts';

/** The commands that a folder's settings.json registers for an event and a matched name. */
export function registered(configDir: string, event: string, name: string): string[] {
  const { hooks = {} } = JSON.parse(readFileSync(join(configDir, 'settings.json'), 'utf8'));
  return (hooks[event] ?? [])
    .filter(({ matcher }) => matcherMatches(matcher, name))
    .flatMap((group) => group.hooks.map(({ command }) => command));
}

export function runCommand(
  command: string,
  configDir: string,
  input: string | Buffer,
  { PATH = process.env.PATH } = {},
) {
  return spawnSync('/bin/sh', ['-c', command], {
    input,
    encoding: 'utf8',
    env: { PATH, HOME: configDir, CLAUDE_CONFIG_DIR: configDir },
  });
}

/** In the client's key order. */
export function payloadOf({
  agentType,
  isSubagent = agentType !== undefined,
  tool,
  input = {},
  cwd = '/nowhere',
  event = 'PreToolUse',
}) {
  const agent_id = isSubagent ? 'a1' : undefined;
  return `${JSON.stringify({ session_id: 's', cwd, agent_id, agent_type: agentType, hook_event_name: event, tool_name: tool, tool_input: input })}\n`;
}
