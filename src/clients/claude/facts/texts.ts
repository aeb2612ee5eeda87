/** Claude Code's own wording as of 2.1.358, for the places where it gives nothing but text. */
export const CLAUDE_TEXTS = {
  /** In the system prompt of every subagent. */
  subagentPrompt: 'the agent that launched you',
  /** Around the result of a call that was refused. */
  toolErrorTags: /<\/?tool_use_error>/g,
  /** After the reason why a typed command was blocked. */
  promptEcho: /\n+Original prompt: .*/s,
  /** Before the stderr of a guard that blocked without JSON: its whole command, in brackets. */
  guardCommand: /^.*?exit 2\]: /s,
} as const;
