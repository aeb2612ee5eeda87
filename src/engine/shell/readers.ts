// The entry point of readers.cjs, which only a rule with `group:inspect` or `group:forge-read` loads.
export { FORGE_PROGRAMS, whyNotForgeRead } from './forge-read.ts';
export { whyNotReadOnly } from './inspect.ts';
