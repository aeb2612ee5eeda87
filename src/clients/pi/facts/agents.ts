// pi 1.10.0 with pi-agent-orchestrator 0.19.1.
import type { JsonObject } from '../../../util/data.ts';
import { piList } from './tools.ts';

export const THINKING_LEVELS = ['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;

/** What runs when a call names a type that pi does not know. */
export const FALLBACK_AGENT = 'general-purpose';

export const READ_ONLY_TOOLS = ['read', 'bash', 'grep'];

const READER = { tools: READ_ONLY_TOOLS, extensions: false };

/** The built-in agents, as the frontmatter that would define them. All but one have a shell and load no extension. */
export const PI_AGENTS: Record<string, JsonObject> = {
  [FALLBACK_AGENT]: {},
  Explore: READER,
  Plan: READER,
  Analysis: READER,
};

export function isTrue(value: unknown): boolean {
  return String(value).toLowerCase() === 'true';
}

/** Whether an `extensions` field lets extensions load. A list that names some keeps none of the others out. */
export function loadsExtensions(value: unknown): boolean {
  return value !== false && piList(value ?? true).length > 0;
}

const MAX_NAME_LENGTH = 100;
const MAX_TEXT_LENGTH = 100_000;
const MAX_TOOLS = 100;

/** Why the orchestrator disables an agent. A disabled agent still starts, with a shell and without extensions. */
export function whyDisabled(name: string, frontmatter: JsonObject, body: string): string | undefined {
  const isLonger = (text: unknown, max: number): boolean => typeof text === 'string' && text.length > max;
  const lists = [piList(frontmatter.tools), piList(frontmatter.disallowed_tools)];
  if (String(frontmatter.enabled).toLowerCase() === 'false') return 'it says "enabled: false"';
  if (/[/\\]|\.\./.test(name)) return 'its name contains a slash or ".."';
  if ([name, frontmatter.display_name, ...lists.flat()].some((text) => isLonger(text, MAX_NAME_LENGTH))) {
    return `its name, its display name or a tool's name is over ${MAX_NAME_LENGTH} characters`;
  }
  if ([body.trim(), frontmatter.description].some((text) => isLonger(text, MAX_TEXT_LENGTH))) {
    return `its prompt or description is over ${MAX_TEXT_LENGTH} characters`;
  }
  if (lists.some((list) => list.length > MAX_TOOLS)) return `it lists over ${MAX_TOOLS} tools`;
  const isWildBuiltIn = Object.hasOwn(PI_AGENTS, name) && piList(frontmatter.tools).includes('*');
  return isWildBuiltIn ? 'it replaces a built-in agent and has "*" among its tools' : undefined;
}
