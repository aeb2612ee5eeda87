import { getOwn } from '../../../util/data.ts';
import type { PromptOptions } from './host.ts';

/** The content of briefings.json: the lines of each briefing. An agent that has no entry gets that of `others`. */
export interface Briefings {
  /** The name of their section in the system prompt. A user's policy and a project's each have their own. */
  section: string;
  main: string[];
  others: string[];
  agents: Record<string, string[]>;
}

/** Puts the briefing of this agent, or of the main session, into the system prompt. */
export function brief(options: PromptOptions, briefings: Briefings, agentType: string | undefined): void {
  const { section, main, others, agents } = briefings;
  const rendered = (lines: string[]): string => `<${section}>\n${lines.join('\n')}\n</${section}>`;
  // An agent in `append` mode starts from the main session's prompt, and must not take itself for that session.
  options.customPrompt &&= options.customPrompt.replace(rendered(main), '');
  options.forceSystemPrompt &&= options.forceSystemPrompt.replace(rendered(main), '');
  const lines = agentType === undefined ? main : (getOwn(agents, agentType) ?? others);
  if (lines.length === 0) return;
  options.sections[section] = lines.join('\n');
  options.forceSystemPrompt &&= `${options.forceSystemPrompt}\n\n${rendered(lines)}`;
}
