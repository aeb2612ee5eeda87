/** The events whose matcher is tested against a tool's name. */
export const TOOL_EVENTS = [
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'PermissionRequest',
  'PermissionDenied',
  'PreSkillShellCommand',
];

export const HOOK_EVENTS = [
  ...TOOL_EVENTS,
  ...`PostToolBatch Notification UserPromptSubmit UserPromptExpansion SessionStart SessionEnd Stop StopFailure Interrupt
      SubagentStart SubagentStop PreCompact PostCompact PreModelSwitch PostModelSwitch Setup TeammateIdle TaskCreated
      TaskCompleted Elicitation ElicitationResult ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded
      CwdChanged FileChanged DirectoryAdded MessageDisplay`.split(/\s+/),
];

/** Events whose matcher is tested against a closed set of values. */
export const MATCHER_VALUES: Record<string, string[]> = {
  SessionStart: ['startup', 'resume', 'clear', 'compact', 'fork'],
  PreCompact: ['manual', 'auto'],
  PostCompact: ['manual', 'auto'],
  Setup: ['init', 'maintenance'],
};

/** The handler types, each with the fields that it cannot do without. */
export const HANDLER_NEEDS = {
  command: ['command'],
  prompt: ['prompt'],
  agent: ['prompt'],
  http: ['url'],
  mcp_tool: ['server', 'tool'],
} as const;
