/** What runs when a call or a forked skill names no agent. */
export const DEFAULT_AGENT = 'general-purpose';

/** The built-in agents that a skill's `agent` can name. */
export const LISTED_AGENTS = [DEFAULT_AGENT, 'Explore', 'Plan', 'claude', 'claude-code-guide', 'statusline-setup'];

export const BUILT_IN_AGENTS = [...LISTED_AGENTS, 'fork', 'workflow-subagent'];

/** What SendMessage calls the main session. Claude Code gives neither name to an agent. */
export const LEAD_NAMES: readonly unknown[] = ['main', 'team-lead'];

/** Since 2.1.140 Claude Code resolves `subagent_type` loosely, and only after the hooks have seen it. */
export function looseName(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]/g, '');
}

/** Of an agent's `permissionMode`, and of `permissions.defaultMode` in settings. */
export const PERMISSION_MODES = [
  'acceptEdits',
  'auto',
  'bypassPermissions',
  'default',
  'dontAsk',
  'manual',
  'plan',
] as const;

export type PermissionMode = (typeof PERMISSION_MODES)[number];
