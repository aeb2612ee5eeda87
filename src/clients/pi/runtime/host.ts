// The part of pi's extension API that the guard uses, as of 1.10.0.
import type { JsonObject } from '../../../util/data.ts';

/** What the extension imports from pi itself. */
export interface Host {
  getAgentDir(): string;
  parseFrontmatter(text: string): { frontmatter: JsonObject; body: string };
}

export interface Context {
  cwd: string;
  hasUI: boolean;
  ui: { confirm(title: string, message: string): Promise<boolean> };
  sessionManager: { getSessionId(): string };
  getSystemPrompt(): string;
}

export interface ToolResult {
  content: JsonObject[];
  /** pi drops it if a handler returns `content` alone. */
  structuredContent?: unknown;
}

export interface ToolCallEvent {
  toolCallId: string;
  toolName: string;
  input: JsonObject;
}

export interface Block {
  block: true;
  reason: string;
}

/** Handlers change these in place. */
export interface PromptOptions {
  customPrompt?: string;
  /** Set once an extension has replaced the whole prompt. */
  forceSystemPrompt?: string;
  sections: Record<string, string>;
}

export interface Pi {
  on(event: 'session_start', handler: (event: unknown, context: Context) => void): void;
  on(
    event: 'before_agent_start',
    handler: (event: { systemPromptOptions: PromptOptions }, context: Context) => void,
  ): void;
  on(event: 'tool_call', handler: (event: ToolCallEvent, context: Context) => Promise<Block | undefined>): void;
  on(event: 'tool_result', handler: (event: ToolResult & { toolCallId: string }) => ToolResult | undefined): void;
  getSessionName(): string | undefined;
}

/** The content of briefings.json: the lines of each briefing. An agent that has no entry gets that of `others`. */
export interface Briefings {
  /** The name of their section in the system prompt. A user's policy and a project's each have their own. */
  section: string;
  main: string[];
  others: string[];
  agents: Record<string, string[]>;
}

/** Where this copy of the extension lives, and in which pi. */
export interface Installation {
  folder: string;
  host: Host;
}

/** The extension's folder inside pi's. pi loads only the index.js of such a folder. */
export const EXTENSION_FOLDER = 'extensions/bylaw';

export const PI_REPAIR_ADVICE = 'To repair it, run bylaw apply --target pi in a terminal, then restart pi.';
