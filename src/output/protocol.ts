/**
 * The guard bundle's exit status when the call may go on. It is not 0, because Node also exits with 0
 * after running an emptied or truncated bundle. Node itself uses 1 to 14.
 */
export const EXIT_NOT_DENIED = 20;

/** The same, with an answer on stdout that must reach Claude Code, such as a question. */
export const EXIT_WITH_ANSWER = 21;

/** The guard failed on a Node that is too old, and another may do. */
export const EXIT_OLD_NODE = 22;

export const MIN_NODE = 20;

/** The only status that blocks on every version of Claude Code. */
export const EXIT_DENIED = 2;

/** How a message starts when the guard blocks because it is broken, and not because of a rule. */
export const GUARD_FAILED = 'Blocked because';

export const REPAIR_ADVICE = 'To repair it, run bylaw apply in a terminal, or reinstall the plugin.';
