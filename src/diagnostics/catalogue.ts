interface Entry {
  severity: 'error' | 'warning';
  /** Markdown for docs/diagnostics.md. */
  meaning: string;
}

function error(meaning: string): Entry {
  return { severity: 'error', meaning };
}

function warning(meaning: string): Entry {
  return { severity: 'warning', meaning };
}

/** Every diagnostic code. Codes are stable: users list them under `silence` and match them in scripts. */
export const CATALOGUE = {
  // Reading the policy and its files.
  'yaml-syntax': error('The file is not one valid YAML document.'),
  'bad-encoding': error('The policy or a text file is neither UTF-8 nor UTF-16 with a byte-order mark.'),
  'too-large': error('The policy is over a [limit](policy.md#limits) on size, nesting, alias expansion or bases.'),
  'duplicate-key': error('A key appears twice in one mapping, so one value would be lost.'),
  'unknown-key': error('The format has no such key in this place.'),
  'wrong-spelling': error("A skill's spelling of a key on an agent, or the reverse. Claude Code would ignore it."),
  'missing-key': error('A required key is absent.'),
  'bad-value': error('A value has the wrong type, is out of range, or is not one of the choices.'),
  'bad-regex': error(
    'A pattern is not a JavaScript regular expression, or contains a backspace where `\\b` was meant.',
  ),
  'bad-name': error('A name is reserved, or contains a character that Claude Code or a file system refuses.'),
  'name-collision': error('Two names are the same to Claude Code, which ignores case, spaces, `-` and `_`.'),
  'conflicting-keys': error('Two keys contradict each other, or one has no effect beside the other.'),
  'bad-lock': error('`servers.lock.json` is damaged, or a newer bylaw wrote it.'),
  'missing-file': error('A file or folder that the policy names cannot be read.'),
  'unknown-preset': error('`extends` names a preset that this release does not have.'),
  'extends-cycle': error('A file extends itself, directly or through other files.'),
  'extends-conflict': error('Two bases give one key different values, and no file that extends both sets it.'),
  'unsafe-path': error('An output path leaves the output folder, or is where Claude Code would not load it.'),
  'output-collision': error('Two outputs have one path, also on a file system that ignores case.'),
  'cut-by-comment': warning('An unquoted `#` starts a YAML comment, which cuts the value short.'),
  'number-respelled': warning(
    'YAML reads an unquoted value such as `3.10` or `007` as a number, which changes its spelling.',
  ),
  'text-is-a-path': warning('A prompt or briefing is only the name of a file, so the model would get that name.'),
  'crlf-script': warning('A script that is copied as it is has CRLF line endings, so it will not start.'),
  'unchecked-extra': warning('A key under `extra` is written as it is, without checks.'),

  // Rules, agents and skills.
  'unknown-tool': error('No built-in tool, group or listed MCP tool has this name.'),
  'unknown-capability': error('`can` or `cannot` names a capability that is not defined.'),
  'unknown-gate': error('A capability names a gate that is not defined.'),
  'unknown-agent': error(
    'No such agent is defined or built in. Claude Code would run a skill with such an `agent` as `general-purpose`.',
  ),
  'unknown-warning': error('`silence` names something that is not a warning code.'),
  'bad-rule': error('A tool rule is malformed or can never match.'),
  'scoped-native-tool': error(
    '`Bash(...)` or the like in a native tool list. Claude Code drops the brackets and grants or strips the whole tool.',
  ),
  'dead-tool-pattern': error('A partial glob in a native tool list, which Claude Code silently ignores.'),
  'rule-matches-nothing': warning(
    'A rule, an `except`, an `allow` or an `input` field matches nothing that the policy knows of.',
  ),
  'root-only-path': warning(
    "A rule such as `Read(.env)` matches only at the checkout's root. `**/` matches at any depth.",
  ),
  'unused-gate': warning('No agent holds a capability with this gate, so it stops nothing.'),
  'partial-shell': warning('A rule covers Bash but not Monitor, which also runs commands.'),
  escalation: warning('An agent can start another that holds more than it does, directly or through other agents.'),
  'shell-can-write': warning('An agent is kept from the writing tools but has a full shell.'),
  'no-search-tool': warning('An agent has neither Bash nor Grep or Glob, which Claude Code offers only when named.'),
  'can-without-tool': warning('`can` or `allow` grants something whose tools `tools` or `disallowedTools` removes.'),
  'dead-grant': warning('`can` grants a capability whose every call is denied by another that the caller lacks.'),
  'copy-collision': warning('`files` copies an agent, skill or command with the name of one that the policy defines.'),
  'open-tools': warning('A server is guarded in part, and some of its tools that may write are open to every agent.'),
  'mcp-servers-only-add': warning('`mcpServers` lists names as if that kept other servers away. It only adds.'),
  'memory-cannot-write': warning('An agent has `memory` but may not write, so it saves nothing.'),
  'fork-ignores-isolation': warning("Claude Code ignores an agent's `isolation` when a forked skill starts it."),
  'agent-list-ignored': warning('`Agent(name)` in `tools` limits nothing when the agent runs as a subagent.'),
  'main-replaced': warning(
    'The `agent` setting runs every session as an agent of the policy, so `main` applies to nobody.',
  ),
  'long-briefing': warning('Past 10,000 characters the model gets a file path and a preview instead of the text.'),

  // Hooks and settings.
  'unknown-event': error('Claude Code has no hook event of this name.'),
  'malformed-hook': error(
    'A hook does not have the shape that Claude Code requires. It may then drop all of settings.json.',
  ),
  'dead-matcher': error('A matcher or an `if` can never match, so the hook would never run.'),
  'bad-setting': error('A setting that Claude Code would refuse, or that switches the guards off.'),
  'hooks-off': warning('A variable under `env` makes Claude Code run no hook, so no guard enforces the rules.'),
  'unknown-setting': warning('Claude Code has no setting of this name, and one that is spelled much like it.'),
  'misplaced-setting': warning(
    'Claude Code reads this key, such as `mcpServers`, but not at the top of settings.json.',
  ),
  'dead-permission': warning('A rule in `permissions`, such as `Write(vault/**)`, never matches what it seems to.'),
  'timeout-in-ms': warning('A timeout of 1000 or more. The unit is seconds.'),
  'relative-hook-path': warning("A hook's script path is relative, so it breaks once the session changes folder."),
  'hook-never-fires': warning('Claude Code does not run hooks in this place.'),

  // Label automation.
  'secret-in-policy': error(
    "A forge's address contains credentials, or a token is given where a variable's name belongs.",
  ),
  'unknown-placeholder': error('A comment has a `{{name}}` that the transition cannot fill in.'),
  'label-without-prefix': error('A label does not start with `statusPrefix`, so no later status would replace it.'),
  'dead-case': error('No line of a body can choose this case: it repeats another, or is not one plain line.'),
  'transition-never-fires': warning('None of the callers that a transition applies to may call its tool.'),
  'transition-too-wide': warning('A tool has several operations, and the transition does not pick one with `input`.'),
  'racing-transitions': warning('One call sets two statuses. The hooks run at once, so either may win.'),

  // The plugin, managed and pi targets.
  'plugin-ignores': warning('A plugin cannot carry this setting, file or agent field.'),
  'plugin-renames': warning(
    "A plugin's agents, skills, servers and files have other names, which this part does not use.",
  ),
  'managed-differs': warning(
    'In the managed folder, this scope, file or hook does not do what it does in a Claude folder.',
  ),
  'pi-unguarded': error('A field under `pi` would switch the guard off in an agent that rules apply to.'),
  'pi-refuses': error('pi would disable this agent, or would not do what the field says.'),
  'pi-ignores': warning('pi has nothing like this field, hook, setting or file.'),
  'pi-cannot-enforce': warning('A rule is about something that pi does without a tool of that name.'),
  'pi-no-mcp': warning('pi gives its subagents no MCP tools.'),
  'pi-no-labels': warning('Label automation does not run in pi.'),
  'pi-no-fork': warning('pi runs every skill in the session that reads it, whatever its `agent`.'),

  // `gen` reports the first four of these for `extra`. Only `import` reports the others.
  'not-loaded': warning('Claude Code does not load this agent, this skill, its frontmatter or settings.json.'),
  'dead-restriction': warning('A key that seems to limit tools or to choose an agent has no effect.'),
  'dead-hook': warning('Claude Code skips a hook, never matches it, or cannot start it.'),
  'ignored-value': warning('Claude Code ignores a misspelt key or an invalid value.'),
  'repaired-yaml': warning('Frontmatter is invalid YAML, which Claude Code reads only after repairing it.'),
  'cut-by-dashes': warning('The first `---` ends frontmatter, even inside a value or a longer row of dashes.'),
  'overridden-key': warning('A key appears twice, and Claude Code keeps only the last.'),
  'missing-script': warning('A hook runs a script that is not there.'),
  'input-from-environment': warning('A hook reads the call from a variable. Claude Code sends it only on stdin.'),
  'possible-secret': warning('Imported text looks like a token, a password or a private key.'),
  'linked-outside': warning('A link out of the Claude folder was followed. `apply` writes through it.'),
  'copied-as-is': warning('A policy cannot express this agent or skill, so `files` copies it unchanged.'),
  'not-imported': warning("A policy cannot express this part of a plugin's manifest or hooks file."),
  'generated-folder': warning('bylaw wrote this folder. Its guards are imported as plain hooks, not as capabilities.'),
};

export type Code = keyof typeof CATALOGUE;

export function isError({ code }: { code: Code }): boolean {
  return CATALOGUE[code].severity === 'error';
}
