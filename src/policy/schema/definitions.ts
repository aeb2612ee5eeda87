import * as z from 'zod/mini';
import { PERMISSION_MODES } from '../../clients/claude/facts/agents.ts';
import { THINKING_LEVELS } from '../../clients/pi/facts/agents.ts';
import { hooksSchema } from './hooks.ts';
import { anyMapping, filledString, flag, mapping, optional, orEmpty, stringOrList, strings, text } from './parts.ts';

const effort = z.union([
  z.enum(['low', 'medium', 'high', 'xhigh', 'max']),
  z.int(),
  z.string().check(z.regex(/^-?\d+$/, 'must be low, medium, high, xhigh, max or a whole number')),
]);

const turns = z.union([
  z.int().check(z.positive()),
  z.string().check(z.regex(/^[1-9]\d*$/, 'must be a whole number above 0')),
]);

const names = orEmpty(stringOrList, []);

const callerFields = {
  can: optional(names, 'Capabilities that this caller holds beyond the default.'),
  cannot: optional(names, 'Capabilities that this caller loses.'),
  allow: optional(names, 'Tool rules that this caller may use although it lacks the capabilities that cover them.'),
  briefing: optional(text, 'Text that the model gets when this caller starts, also if it is `external`.'),
};

const fileFields = {
  prompt: optional(text, 'The body: a string, `{file: path}`, or a list of those.'),
  extra: optional(
    orEmpty(anyMapping, {}),
    'Frontmatter that is written as it is, and only warned about. It cannot hold a key that bylaw sets.',
  ),
  output: optional(filledString, 'The path of the file inside the Claude folder, such as `agents/team/qa.md`.'),
  silence: optional(orEmpty(strings, []), 'Warning codes to drop for this entry.'),
};

/** In the order in which they are written. */
export const nativeAgentFields = {
  description: optional(filledString, 'When to use this agent. Required unless `external`.'),
  tools: optional(stringOrList, 'The only tools that the agent is offered.'),
  disallowedTools: optional(stringOrList, 'Tools to take away, beside those that capabilities take.'),
  model: optional(filledString, 'A model, or `inherit`.'),
  effort: optional(effort, 'How hard the model thinks, as a word or a whole number.'),
  permissionMode: optional(z.enum(PERMISSION_MODES), 'How permission prompts are handled.'),
  maxTurns: optional(turns, 'The most turns that the agent may take.'),
  skills: optional(stringOrList, 'Skills to load into its context at the start.'),
  mcpServers: optional(z.array(z.union([filledString, anyMapping])), 'Servers to add. It takes none away.'),
  memory: optional(z.enum(['user', 'project', 'local']), 'Where the agent keeps notes between runs.'),
  background: optional(flag, 'Always run in the background.'),
  isolation: optional(z.enum(['worktree', 'remote']), 'Run in a checkout of its own.'),
  color: optional(z.enum(['red', 'blue', 'green', 'yellow', 'purple', 'orange', 'pink', 'cyan']), 'Its colour.'),
  omitClaudeMd: optional(flag, 'Leave CLAUDE.md out of its context.'),
  initialPrompt: optional(filledString, 'The first turn when it runs as the main session.'),
  observer: optional(filledString, 'An agent that is started to watch this one.'),
  observerMessage: optional(filledString, 'Added to each digest that the observer gets.'),
  experimental: optional(anyMapping, 'Experimental options of Claude Code.'),
  hooks: optional(orEmpty(hooksSchema, {}), 'Hooks of this agent, merged with the generated ones.'),
};

/** In the order in which they are written. */
export const nativeSkillFields = {
  name: optional(filledString, 'A second name, beside that of the folder.'),
  description: optional(filledString, 'What the skill does.'),
  when_to_use: optional(filledString, 'When the model should use it.'),
  'argument-hint': optional(z.string(), 'Shown while the user types the command.'),
  arguments: optional(stringOrList, 'Names for positional arguments.'),
  'disable-model-invocation': optional(flag, 'Only the user may start it.'),
  'user-invocable': optional(flag, 'Show it in the slash menu.'),
  'allowed-tools': optional(stringOrList, 'Tools that need no permission prompt. It restricts nothing.'),
  'disallowed-tools': optional(stringOrList, 'Tools to take away while the skill runs.'),
  model: optional(filledString, 'A model for this skill.'),
  effort: optional(effort, 'How hard the model thinks, as a word or a whole number.'),
  context: optional(z.enum(['fork']), 'Run as a subagent. `agent` implies it.'),
  agent: optional(filledString, 'The agent that runs the skill.'),
  background: optional(flag, 'Run a forked skill in the background.'),
  paths: optional(stringOrList, 'Globs of the files for which the skill is offered.'),
  shell: optional(z.enum(['bash', 'powershell']), 'The shell for its inline commands.'),
  metadata: optional(anyMapping, 'Free-form data.'),
  license: optional(filledString, 'Its licence.'),
  compatibility: optional(filledString, 'What it needs from its environment.'),
  hooks: optional(orEmpty(hooksSchema, {}), 'Hooks that run once an inline skill was invoked.'),
};

const allOrSome = z.union([flag, stringOrList]);

/** Each field overrides what the agent's other fields map to. */
const piAgentSchema = mapping({
  display_name: optional(filledString, 'The name that menus show.'),
  description: optional(filledString, 'When to use this agent.'),
  tools: optional(stringOrList, "The agent's only tools, as pi spells them, or `none`."),
  disallowed_tools: optional(stringOrList, 'Tools to take away, beside those that capabilities take.'),
  extensions: optional(allOrSome, 'Whether extensions load. The guard is one.'),
  skills: optional(allOrSome, 'Whether skills are offered, or which to load at the start.'),
  model: optional(filledString, '`provider/id`, part of a name, or `inherit`.'),
  thinking: optional(z.enum(THINKING_LEVELS), 'How hard the model thinks.'),
  max_turns: optional(z.int().check(z.nonnegative()), 'The most turns that the agent may take. 0 is no limit.'),
  prompt_mode: optional(z.enum(['replace', 'append']), "Whether the prompt replaces the parent's, or follows it."),
  inherit_context: optional(flag, "Start with the parent's conversation."),
  run_in_background: optional(flag, 'Whether it runs in the background, whatever the caller asks.'),
  isolated: optional(flag, 'Run without extensions and skills. The guard is an extension.'),
  memory: optional(z.enum(['user', 'project', 'local']), 'Where the agent keeps notes between runs.'),
  isolation: optional(z.enum(['worktree']), 'Run in a checkout of its own.'),
  handoff: optional(flag, 'End with a JSON summary for the next agent.'),
  prompt_compression: optional(z.enum(['minimal', 'balanced', 'aggressive']), 'How short the handoff guidance is.'),
  enabled: optional(flag, 'Only true: pi starts a disabled agent all the same, without its limits.'),
});

export const callerSchema = mapping(callerFields);

export const agentSchema = mapping({
  ...callerFields,
  external: optional(
    flag,
    'It is built in or defined elsewhere, so no file is written. Only such a name may hold a `:`.',
  ),
  ...nativeAgentFields,
  ...fileFields,
  pi: optional(orEmpty(piAgentSchema, {}), 'Native fields of the pi agent.'),
});

export const skillSchema = mapping({
  ...nativeSkillFields,
  ...fileFields,
  files: optional(filledString, 'A folder whose contents are copied beside SKILL.md, with their run bits.'),
});

export type CallerEntry = z.output<typeof callerSchema>;
export type Agent = z.output<typeof agentSchema>;
export type Skill = z.output<typeof skillSchema>;
export type PiAgent = z.output<typeof piAgentSchema>;
