import { warning } from './entry.ts';

/** The first four are about `extra`, so `gen` gives them too. Only `import` gives the others. */
export const IMPORT_CODES = {
  'not-loaded': warning('The client does not load this agent, this skill, its frontmatter or settings.json.'),
  'dead-restriction': warning('Something that reads as a limit on tools, or as the choice of an agent, is none.'),
  'dead-hook': warning('The client skips a hook, never matches it, or cannot start it.'),
  'ignored-value': warning('The client ignores a misspelt key or an invalid value.'),
  'repaired-yaml': warning('Frontmatter is invalid YAML, which the client reads only after mending it.'),
  'cut-by-dashes': warning('The first `---` ends frontmatter, even inside a value or a longer row of dashes.'),
  'overridden-key': warning('A key stands twice, and the client keeps only the last.'),
  'missing-script': warning('A hook runs a script that is not there.'),
  'input-from-environment': warning('A hook reads the call from a variable. The client sends it only on stdin.'),
  'possible-secret': warning('Imported text looks like a token, a password or a private key.'),
  'linked-outside': warning('A link out of the Claude folder was followed. `apply` writes through it.'),
  'copied-as-is': warning('A policy cannot express this agent or skill, so `files` copies it unchanged.'),
  'generated-folder': warning('bylaw wrote this folder. Its guards are imported as plain hooks, not as capabilities.'),
};
