/** What a hook has to say. Without `trouble`, only the model is told. */
export interface Report {
  done?: string;
  trouble?: string;
}

/** The hook's output. It has no `decision`, so it blocks nothing. */
export function answerJson(transition: string, { done, trouble }: Report): string {
  const text = [`bylaw label hook "${transition}":`, done, trouble].filter(Boolean).join(' ');
  return JSON.stringify({
    systemMessage: trouble ? text : undefined,
    hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext: text },
  });
}
