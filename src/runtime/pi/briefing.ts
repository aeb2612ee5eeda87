import { own } from '../../text/data.ts';
import type { PromptOptions } from './host.ts';

/** The content of briefings.json: the lines of each briefing. An agent that has no entry gets that of `others`. */
export interface Briefings {
  main: string[];
  others: string[];
  agents: Record<string, string[]>;
}

const SECTION = 'bylaw_briefing';

function asSection(text: string): string {
  return `<${SECTION}>\n${text}\n</${SECTION}>`;
}

/** Puts the briefing of this agent, or of the main session, into the system prompt. */
export function brief(
  options: PromptOptions,
  { main, others, agents }: Briefings,
  agentType: string | undefined,
): void {
  const text = (agentType === undefined ? main : (own(agents, agentType) ?? others)).join('\n');
  // An agent in `append` mode starts from the main session's prompt, and must not take itself for that session.
  const disinherit = (prompt: string): string => prompt.replace(asSection(main.join('\n')), '');
  options.customPrompt &&= disinherit(options.customPrompt);
  options.forceSystemPrompt &&= disinherit(options.forceSystemPrompt);
  if (text === '') return;
  options.sections[SECTION] = text;
  options.forceSystemPrompt &&= `${options.forceSystemPrompt}\n\n${asSection(text)}`;
}
