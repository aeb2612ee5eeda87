/** On 2.1.100 one unknown hook event switches every hook off. */
export const OLDEST_CLIENT = '2.1.200';

/** Longer `additionalContext` reaches the model as a file path and a preview. */
export const MAX_CONTEXT_LENGTH = 10_000;
