// The root policy, installed for the real client beside stub servers.
import { join } from 'node:path';
import type { Compiled } from '../../../../src/compile.ts';
import type { Scenario } from '../../../../src/verify/harness/index.ts';
import { type ClientFolders, call, clientFolders, runOnClient } from '../../../support/client.ts';
import { install, repository, teamPolicy } from '../../../support/project.ts';

export interface Installation {
  /** Top-level keys to set in the root policy. */
  overrides: object;
  /** What the client puts before the names of the policy's agents and skills. */
  prefix: string;
  /** Installs the output, and returns further arguments for the client. */
  install(compiled: Compiled, folders: ClientFolders): string[];
}

export const USER: Installation = {
  overrides: {},
  prefix: '',
  install(compiled, { configDir }) {
    install(compiled, configDir);
    return [];
  },
};

export const PROJECT: Installation = {
  overrides: { scope: 'project' },
  prefix: '',
  install(compiled, { projectDir }) {
    install(compiled, join(projectDir, '.claude'));
    return [];
  },
};

export const docs = (tool: string, input = {}) => call(`mcp__pal-e-docs__${tool}`, input);
export const forgejo = (tool: string, input = {}) => call(`mcp__forgejo__${tool}`, input);
export const bash = (command: string) => call('Bash', { command });

/** `create_sprint` is a tool that the policy has never heard of. */
const SERVERS = {
  'pal-e-docs': ['get_note', 'create_note', 'update_note', 'create_sprint'],
  forgejo: ['review_pr', 'create_issue', 'merge_approved_pr'],
};

/** All is allowed, so that only the policy can be what stops a call. */
const ALLOWED = [
  'mcp__pal-e-docs',
  'mcp__forgejo',
  'Bash',
  'Monitor',
  'Read',
  'Write',
  'Edit',
  'NotebookEdit',
  'Skill',
  'Agent',
];

/** A repository on `branch` with the policy installed. Paths of `files` start with `config/` or `project/`. */
export function team(installation: Installation, { files = {}, branch = '42-login', folders = {} } = {}) {
  const all = { ...clientFolders({ 'project/src/login.ts': 'export const needle = 1;\n', ...files }), ...folders };
  const args = installation.install(teamPolicy(installation.overrides), all);
  repository(all.projectDir, branch);
  return {
    ...all,
    path: (name: string) => join(all.projectDir, name),
    async run({ extraArgs = [], ...scenario }: Partial<Scenario>) {
      const run = await runOnClient({
        ...all,
        mcpServers: SERVERS,
        allowedTools: ALLOWED,
        extraArgs: [...args, ...extraArgs],
        ...scenario,
      });
      return { ...run, arrived: run.mcpCalls.map(({ tool }) => tool) };
    },
  };
}
