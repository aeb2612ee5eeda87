// A policy with checks, installed beside a repository, and its registered hooks run as Claude Code would run them.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { registered } from '../clients/claude/run-guard.ts';
import { compiled, install, repository, scratch } from '../support/project.ts';

export const AGENTS = { dev: { description: 'Builds.' }, qa: { description: 'Reviews.' } };

export function checked(checks: object, { rest = {}, files = {}, project = {}, branch = 'main', env = {} } = {}) {
  const configDir = install(compiled({ version: 1, agents: AGENTS, checks, ...rest }, files), scratch());
  const cwd = repository(scratch({ 'README.md': 'Text.\n', ...project }), branch);

  function fire(event: string, name: string, agent: string, fields: object, moreEnv = {}) {
    const caller = agent === 'main' ? {} : { agent_id: `id-${agent}`, agent_type: agent };
    const payload = { session_id: 's1', cwd, ...caller, hook_event_name: event, ...fields };
    const runs = registered(configDir, event, name).map((command) =>
      spawnSync('/bin/sh', ['-c', command], {
        input: `${JSON.stringify(payload)}\n`,
        encoding: 'utf8',
        env: { PATH: process.env.PATH, HOME: configDir, CLAUDE_CONFIG_DIR: configDir, ...env, ...moreEnv },
      }),
    );
    const stdout = runs.map((run) => run.stdout).join('');
    const { hookSpecificOutput, ...answer } = JSON.parse(stdout || '{}');
    return { ...answer, ...hookSpecificOutput, statuses: runs.map(({ status }) => status) };
  }

  return {
    configDir,
    cwd,
    fire,
    path: (name: string) => join(cwd, name),
    /** The reason of the denial, if there is one. */
    before: (agent, tool, input, fields = {}, moreEnv = {}) =>
      fire('PreToolUse', tool, agent, { tool_name: tool, tool_input: input, ...fields }, moreEnv)
        .permissionDecisionReason,
    /** What the model is told, if anything. */
    after: (agent, tool, input, response = {}) =>
      fire('PostToolUse', tool, agent, { tool_name: tool, tool_input: input, tool_response: response })
        .additionalContext,
    stop: (agent, isRepeat = false, fields = {}, moreEnv = {}) =>
      fire(
        agent === 'main' ? 'Stop' : 'SubagentStop',
        agent,
        agent,
        { stop_hook_active: isRepeat, last_assistant_message: 'Done.', ...fields },
        moreEnv,
      ),
  };
}
