export type Input = Record<string, unknown>;

export interface ToolCall {
  name: string;
  input: Input;
}

export interface RecordedCall extends ToolCall {
  id: string;
  /** `isError` and `result` are absent if the client never reported back on the call. */
  isError?: boolean;
  result?: string;
}

/** One conversation with the model: the main session, or one subagent. */
export interface Thread {
  /** `main`, or the client's id for the agent. */
  id: string;
  /** Which script it follows: `main`, a marker of `subagents`, or `subagent`. */
  key: string;
  /** The tools that the client offered it. */
  tools: string[];
  /** Its system prompt and first messages, where prompts and briefings arrive. */
  opening: string;
  calls: RecordedCall[];
}

/** One turn of the model: a tool call, a text that ends the turn, or a function that picks one of those. */
export type Step = ToolCall | string | ((seen: { threads: Thread[] }) => ToolCall | string);

export interface Scripts {
  main?: readonly Step[];
  /** Each subagent that no marker of `subagents` claims follows its own copy of these steps. */
  subagent?: readonly Step[];
  /** Steps by marker. The first marker that occurs in a subagent's opening wins. */
  subagents?: Record<string, readonly Step[]>;
  /** Picks the turns of a thread whose steps have run out. By default the thread says "done". */
  improvise?: (thread: Thread) => ToolCall | string;
}

export function call(name: string, input: Input = {}): ToolCall {
  return { name, input };
}

/** Starts an agent in the foreground. An undefined type is left out of the call. */
export function spawnAgent(type: string | undefined, prompt = 'go', extra: Input = {}): ToolCall {
  return call('Agent', { description: 'test', prompt, subagent_type: type, run_in_background: false, ...extra });
}
