import * as z from 'zod/mini';
import { THINKING_LEVELS } from '../../clients/pi/facts/agents.ts';
import { filledString, flag, mapping, optional, stringOrList } from './parts.ts';

const allOrSome = z.union([flag, stringOrList]);

/** Each field overrides what the agent's other fields map to. */
export const piAgentSchema = mapping({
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

export type PiAgent = z.output<typeof piAgentSchema>;
