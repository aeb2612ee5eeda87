import { error, warning } from './entry.ts';

export const TARGET_CODES = {
  'plugin-ignores': warning('A plugin cannot carry this setting, file or agent field.'),
  'plugin-renames': warning("A plugin's agents, skills, servers and files go by other names, which this part misses."),
  'pi-unguarded': error('A field under `pi` would switch the guard off in an agent that has rules to keep.'),
  'pi-refuses': error('pi would disable this agent, or would not do what the field says.'),
  'pi-ignores': warning('pi has nothing like this field, hook, setting or file.'),
  'pi-cannot-enforce': warning('A rule is about something that pi does without a tool of that name.'),
  'pi-no-mcp': warning('pi gives its subagents no MCP tools.'),
  'pi-no-labels': warning('Label automation does not run in pi.'),
  'pi-no-fork': warning('pi runs every skill in the session that reads it, whatever its `agent`.'),
};
