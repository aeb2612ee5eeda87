// Settings with one problem or none. The unit test holds the table to these, and the client test holds these to the client.
const handler = { type: 'command', command: 'true' };
const groups = [{ hooks: [handler] }];
const on = (event, broken) => ({ hooks: { [event]: [{ hooks: [broken] }] } });

/** What it is, the settings, and where the problem is. */
export const DROPS_FILE = [
  ['a number for a string', { model: 5 }, 'model'],
  ['a quoted boolean', { disableAllHooks: 'false' }, 'disableAllHooks'],
  ['null for a flag that does not take it', { verbose: null }, 'verbose'],
  ['a number out of range', { cleanupPeriodDays: 0 }, 'cleanupPeriodDays'],
  ['an unknown permission mode', { permissions: { defaultMode: 'delegate' } }, 'permissions.defaultMode'],
  ['one rule in place of a list', { permissions: { deny: 'Bash' } }, 'permissions.deny'],
  ['a list for env', { env: ['A=1'] }, 'env'],
  ['a status line without a type', { statusLine: { command: 'true' } }, 'statusLine'],
  ['a bad sandbox path', { sandbox: { filesystem: { denyRead: [5] } } }, 'sandbox.filesystem.denyRead.0'],
  ['a PreToolUse handler without a command', on('PreToolUse', { type: 'command' }), 'hooks.PreToolUse.0.hooks.0'],
  [
    'a PermissionRequest handler with a bad URL',
    on('PermissionRequest', { type: 'http', url: 'x' }),
    'hooks.PermissionRequest.0.hooks.0.url',
  ],
  [
    'a PreSkillShellCommand handler with a quoted timeout',
    on('PreSkillShellCommand', { ...handler, timeout: '5' }),
    'hooks.PreSkillShellCommand.0.hooks.0.timeout',
  ],
  [
    'a PreToolUse matcher that is a list',
    { hooks: { PreToolUse: [{ matcher: ['Bash'], hooks: [handler] }] } },
    'hooks.PreToolUse.0.matcher',
  ],
  ['a guard at the top level', { PreToolUse: groups }, 'PreToolUse'],
  ['a guard parked under another key', { _hooks: { PreToolUse: groups } }, '_hooks'],
  ['a guard inside another event', { hooks: { PostToolUse: [{ PreToolUse: groups }] } }, 'hooks.PostToolUse'],
] as const;

export const LOSES_ENTRY = [
  ['an unknown effort level', { effortLevel: 'huge' }, 'effortLevel'],
  ['an unclosed rule', { permissions: { deny: ['Read', 'Bash(rm'] } }, 'permissions.deny.1'],
  ['a wildcard tool in an allow rule', { permissions: { allow: ['Bash:*'] } }, 'permissions.allow.0'],
  ['a rule that is no string', { permissions: { ask: [5] } }, 'permissions.ask.0'],
  [
    'a PostToolUse handler of an unknown type',
    on('PostToolUse', { type: 'script' }),
    'hooks.PostToolUse.0.hooks.0.type',
  ],
  ['an unknown event', { hooks: { preToolUse: groups } }, 'hooks.preToolUse'],
  ['null for a guard event', { hooks: { PreToolUse: null } }, 'hooks.PreToolUse'],
  ['another event at the top level', { Notification: groups }, 'Notification'],
] as const;

export const VALID = [
  ['no settings', {}],
  ['unknown keys', { future: 5, constructor: 1, ...on('PreToolUse', { ...handler, note: 5 }) }],
  ['values that the client converts', { env: { A: 1, B: true }, attribution: false, disableWorkflows: null }],
  [
    'rules of every form',
    {
      permissions: {
        allow: ['Bash(echo (a))', 'mcp__s__get_*', 'WebFetch(domain:a.test)'],
        deny: ['mcp__*', 'mcp__s__t(a:b)'],
      },
    },
  ],
  ['hooks that are no guards, parked under another key', { _hooks: { Notification: groups } }],
  ['a variable named like an event', { env: { PreToolUse: '1' } }],
] as const;
