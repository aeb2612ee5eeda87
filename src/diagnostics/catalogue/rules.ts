import { error, warning } from './entry.ts';

export const RULE_CODES = {
  'unknown-tool': error('No built-in tool, group or listed MCP tool has this name.'),
  'unknown-capability': error('`can` or `cannot` names a capability that is not defined.'),
  'unknown-gate': error('A capability names a gate that is not defined.'),
  'unknown-agent': error(
    'No such agent is defined or built in. The client would run a skill with such an `agent` as `general-purpose`.',
  ),
  'unknown-warning': error('`silence` names something that is not a warning code.'),
  'bad-rule': error('A tool rule is malformed or can never match.'),
  'scoped-native-tool': error(
    '`Bash(...)` or the like in a native tool list. The client drops the brackets and grants or strips the whole tool.',
  ),
  'dead-tool-pattern': error('A partial glob in a native tool list, which the client silently ignores.'),
  'rule-matches-nothing': warning('A rule, an `except` or an `input` field matches nothing that the policy knows of.'),
  'unused-gate': warning('No agent holds a capability with this gate, so it stops nothing.'),
  'partial-shell': warning('A rule covers Bash but not Monitor, which also runs commands.'),
  escalation: warning('An agent can start another that holds more than it does.'),
  'shell-can-write': warning('An agent is kept from the writing tools but has a full shell.'),
  'no-search-tool': warning('An agent has neither Bash nor Grep or Glob, which the client offers only when named.'),
  'can-without-tool': warning('`can` grants a capability whose tools `tools` or `disallowedTools` removes.'),
  'mcp-servers-only-add': warning('`mcpServers` lists names as if that kept other servers away. It only adds.'),
  'memory-cannot-write': warning('An agent has `memory` but may not write, so it saves nothing.'),
  'fork-ignores-isolation': warning("The client ignores an agent's `isolation` when a forked skill starts it."),
  'agent-list-ignored': warning('`Agent(name)` in `tools` limits nothing when the agent runs as a subagent.'),
  'main-replaced': warning(
    'The `agent` setting runs every session as an agent of the policy, so `main` applies to nobody.',
  ),
  'long-briefing': warning('Past 10,000 characters the model gets a file path and a preview instead of the text.'),
};
