import * as z from 'zod/mini';
import {
  alsoAccepted,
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

/** One of the words, or a list of them. The result is a list. */
function oneOrMore<const Word extends string>(words: Word[]): z.ZodMiniType<Word[]> {
  const asList = z.transform((value: unknown): unknown => (typeof value === 'string' ? [value] : value));
  const list = z.pipe(asList, z.array(z.enum(words)).check(z.minLength(1)));
  alsoAccepted.set(list, { enum: words });
  return list;
}

export const serverSchema = mapping({
  tools: optional(orEmpty(stringOrList, []), 'Its tools. A typo becomes an error, and globs expand to these names.'),
});

export const capabilitySchema = mapping({
  tools: required(stringOrList, 'Tool rules for the calls that need this capability.'),
  except: optional(orEmpty(stringOrList, []), 'Calls among those that do not need it.'),
  input: optional(
    named(pattern),
    'Regexes that fields of the input must all match. `content` is the new text of any writing tool.',
  ),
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
    'A prompt also passes if it has one of the words under `anyWord`, and none under `noWord`.',
  ),
  reason,
});

export const checkSchema = mapping({
  when: optional(z.enum(['before', 'after', 'stop']), 'Before a call (the default), after it succeeded, or at a stop.'),
  tools: optional(stringOrList, 'The calls that are checked. Required, except at a stop, which has none.'),
  except: optional(orEmpty(stringOrList, []), 'Calls among those, or among `called`, that do not count.'),
  input: capabilitySchema.shape.input,
  agents: optional(stringOrList, 'Whose calls are checked: agents, `main` or `others`. The default is everyone.'),
  branch: optional(pattern, 'A regex that the branch must match.'),
  notBranch: optional(pattern, 'A regex that the branch must not match.'),
  git: optional(oneOrMore(['worktree', 'clean', 'pushed']), 'What must be true of the checkout: one or more.'),
  issue: optional(z.enum(['open']), 'The issue that the branch names must be open on the `forge`.'),
  command: optional(filledString, "A shell line that must exit with 0. The call's file is in `$BYLAW_FILE`."),
  run: optional(filledString, 'A script that gets the payload on stdin, and must exit with 0.'),
  timeout: optional(seconds, 'Seconds for `command` or `run`: by default 10 before a call, 60 after, 300 at a stop.'),
  called: optional(stringOrList, 'At a stop: calls of which the agent must have made one with success.'),
  tries: optional(
    z.int().check(z.positive()),
    'At a stop: how often the agent is sent back, from 1 to 8. The default is 3.',
  ),
  effect,
  reason,
});

const callInput = optional(anyMapping, "The call's input.");

export const testSchema = mapping({
  agent: optional(filledString, 'The caller. The default is main.'),
  tool: optional(filledString, 'The tool that it calls.'),
  input: callInput,
  branch: optional(filledString, 'The branch to test on. Without it, `when` or `fails`, checks are skipped.'),
  when: optional(z.enum(['after', 'stop']), 'Ask about the call once it has run, or about a stop instead of a call.'),
  fails: optional(
    oneOrMore(['command', 'worktree', 'clean', 'pushed', 'issue']),
    'The conditions of checks that are taken to fail. The others are taken to hold.',
  ),
  called: optional(
    z.array(z.union([filledString, mapping({ tool: required(filledString, 'The tool.'), input: callInput })])),
    'At a stop: the calls that the agent has made with success.',
  ),
  spawn: optional(filledString, 'The agent that it starts.'),
  prompt: optional(z.string(), 'The prompt for `spawn`.'),
  expect: required(z.enum(['allow', 'warn', 'ask', 'deny']), 'The verdict.'),
});

export type PolicyTest = z.output<typeof testSchema>;
