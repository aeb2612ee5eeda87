import * as z from 'zod/mini';
import {
  anyMapping,
  filledString,
  mapping,
  named,
  optional,
  orEmpty,
  required,
  seconds,
  stringOrList,
} from './parts.ts';

/** A block scalar ends in a newline, which the pattern would then have to match. */
const pattern = filledString.check(z.overwrite((text) => text.replace(/\n+$/, '')));
const words = z.array(filledString.check(z.regex(/^[^*,]*$/, 'must be one word or phrase, without * or a comma')));

const effect = optional(
  z.enum(['deny', 'ask', 'warn']),
  'Deny the call (the default), ask the user, or let it run and warn the model.',
);
const reason = optional(z.string(), 'Shown to the model when the rule stops it.');

export const serverSchema = mapping({
  tools: optional(orEmpty(stringOrList, []), 'Its tools. A typo becomes an error, and globs expand to these names.'),
});

export const capabilitySchema = mapping({
  tools: required(stringOrList, 'The calls that need this capability.'),
  except: optional(orEmpty(stringOrList, []), 'Calls among those that do not need it.'),
  input: optional(named(pattern), 'Regexes that fields of the input must all match. `content` is any new text.'),
  holders: optional(z.enum(['main', 'all', 'none']), 'Who holds it before `can` and `cannot`. The default is main.'),
  effect,
  reason,
  gate: optional(filledString, 'The gate that a prompt must pass to start an agent that holds this capability.'),
});

export const gateSchema = mapping({
  match: optional(z.union([pattern, z.array(pattern)]), 'A prompt passes if any of these regexes matches.'),
  unless: optional(
    mapping({
      anyWord: required(words, 'A prompt also passes if it has one of these words...'),
      noWord: optional(words, '...and none of these.'),
    }),
    'A way past the gate for prompts that need no reference.',
  ),
  reason,
});

export const checkSchema = mapping({
  tools: required(stringOrList, 'The calls that are checked.'),
  agents: optional(stringOrList, 'Whose calls are checked: agents, `main` or `others`. The default is everyone.'),
  branch: optional(pattern, 'A regex that the branch must match.'),
  notBranch: optional(pattern, 'A regex that the branch must not match.'),
  run: optional(filledString, 'A script that gets the payload on stdin. A non-zero exit denies.'),
  timeout: optional(seconds, 'How many seconds `run` may take. The default is 10.'),
  effect,
  reason,
});

export const testSchema = mapping({
  agent: optional(filledString, 'The caller. The default is main.'),
  tool: optional(filledString, 'The tool that it calls.'),
  input: optional(anyMapping, "The call's input."),
  branch: optional(filledString, 'The branch to test on. Without it, checks are skipped.'),
  spawn: optional(filledString, 'The agent that it starts.'),
  prompt: optional(z.string(), 'The prompt for `spawn`.'),
  expect: required(z.enum(['allow', 'warn', 'ask', 'deny']), 'The verdict.'),
});

export type PolicyTest = z.output<typeof testSchema>;
