// Checks data against the schema, and turns zod's issues into problems with plain messages.
import type * as z from 'zod/mini';
import { HOOK_EVENTS } from '../clients/claude/facts/hooks.ts';
import type { Code } from '../diagnostics/catalogue.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../diagnostics/types.ts';
import { getAt, getOwn, isObject, unique } from '../util/data.ts';
import { nearest, suggest } from '../util/suggest.ts';
import { listWords, shorten } from '../util/words.ts';
import { knownKeys } from './schema/parts.ts';
import { type Policy, policySchema } from './schema/policy.ts';

type Issue = z.core.$ZodIssue;

const TYPE_WORDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping',
  record: 'a mapping',
};

/** Keys that Claude Code reads on the other kind of file, and silently ignores on this one. */
const OTHER_SPELLINGS: Record<string, Record<string, string>> = {
  agents: { 'allowed-tools': 'tools', allowedTools: 'tools', 'disallowed-tools': 'disallowedTools' },
  skills: { tools: 'allowed-tools', allowedTools: 'allowed-tools', disallowedTools: 'disallowed-tools' },
};

/** How many steps of the path lead to a `hooks` section, if it lies in one. */
function hooksDepth(path: PolicyPath): number | undefined {
  if (path[0] === 'hooks') return 1;
  return (path[0] === 'agents' || path[0] === 'skills') && path[2] === 'hooks' ? 3 : undefined;
}

function codeAt(path: PolicyPath, code: Code): Code {
  return hooksDepth(path) === undefined ? code : 'malformed-hook';
}

function subject(path: PolicyPath): string {
  const last = path.at(-1);
  if (last === undefined) return 'The policy';
  return typeof last === 'number' ? `An entry of "${path.at(-2)}"` : `"${last}"`;
}

function describe(value: unknown): string {
  if (value === null) return 'empty';
  if (Array.isArray(value)) return 'a list';
  return isObject(value) ? 'a mapping' : shorten(typeof value === 'string' ? JSON.stringify(value) : String(value), 40);
}

function unknownKey(parent: PolicyPath, key: string, known: string[]): Problem {
  const path = [...parent, key];
  if (key.includes('\u00a0')) {
    const message = 'This line has no-break spaces, which YAML does not read as indentation.';
    return keyProblem('yaml-syntax', path, message, 'Replace each one with a plain space.');
  }
  if (hooksDepth(parent) === parent.length) {
    return keyProblem('unknown-event', path, `Unknown hook event "${key}".`, suggest(key, HOOK_EVENTS));
  }
  const spellings = parent.length === 2 ? getOwn(OTHER_SPELLINGS, String(parent[0])) : undefined;
  const spelling = spellings && getOwn(spellings, key);
  if (spelling !== undefined) {
    const message = `Claude Code ignores "${key}" on ${parent[0] === 'agents' ? 'an agent' : 'a skill'}.`;
    return keyProblem('wrong-spelling', path, message, `Did you mean "${spelling}"?`);
  }
  const extra = spellings && 'To write it into the frontmatter unchecked, put it under "extra".';
  return keyProblem(codeAt(path, 'unknown-key'), path, `Unknown key "${key}".`, suggest(key, known, extra));
}

function missingKey(path: PolicyPath): Problem {
  const hint = path[0] === 'version' ? 'Start the file with "version: 1".' : `Add "${path.at(-1)}".`;
  return problem(codeAt(path, 'missing-key'), path, `${subject(path.slice(0, -1))} needs "${path.at(-1)}".`, hint);
}

function wrongType(path: PolicyPath, value: unknown, expected: string[]): Problem {
  const wanted = listWords(unique(expected.map((type) => TYPE_WORDS[type] ?? type)), 'or');
  let hint = `Write ${wanted} here.`;
  if (value === null) hint = 'Give it a value, or remove the key. An unquoted # starts a comment.';
  else if (/^(branch|notBranch)$/.test(String(path.at(-1))))
    hint = "Write one regex in quotes, such as '^(main|master)$'.";
  else if (expected.includes('string')) hint = 'If it is meant as text, put it in quotes.';
  else if (expected.includes('array')) hint = 'Write it as a list: in [brackets], or with "- " before each entry.';
  if (path.length === 0) hint = 'Start the file with "version: 1", or run "bylaw init" in an empty folder.';
  const message = `${subject(path)} must be ${wanted}, but is ${describe(value)}.`;
  return problem(codeAt(path, 'bad-value'), path, message, hint);
}

function wrongChoice(path: PolicyPath, value: unknown, choices: string[]): Problem {
  const message = `${subject(path)} must be ${listWords(choices, 'or')}, but is ${describe(value)}.`;
  const near = typeof value === 'string' ? nearest(value, choices) : undefined;
  let hint = near === undefined ? 'Use one of those values.' : `Did you mean "${near}"?`;
  if (path[0] === 'version') hint = 'Write "version: 1". A policy in a newer format needs a newer bylaw.';
  return problem(codeAt(path, 'bad-value'), path, message, hint);
}

/** Reports the branch of a union that the value was evidently meant for. */
function fromUnion(path: PolicyPath, value: unknown, branches: Issue[][]): Problem[] {
  const isOtherType = (issue: Issue): issue is z.core.$ZodIssueInvalidType =>
    issue.code === 'invalid_type' && issue.path.length === 0;
  const meant = branches.find((issues) => !issues.some(isOtherType));
  if (meant !== undefined) return meant.flatMap((issue) => schemaProblems(issue, path));
  const types = branches.flatMap((issues) => issues.filter(isOtherType).map(({ expected }) => expected));
  return [wrongType(path, value, types)];
}

/** The problems that a zod issue stands for. */
export function schemaProblems(issue: Issue, prefix: PolicyPath = []): Problem[] {
  const path = [...prefix, ...issue.path.filter((step) => typeof step !== 'symbol')];
  const value = issue.input;
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => unknownKey(path, key, knownKeys.get(issue.keys) ?? []));
  }
  if (value === undefined) return [missingKey(path)];
  if (issue.code === 'invalid_type') return [wrongType(path, value, [issue.expected])];
  if (issue.code === 'invalid_value') return [wrongChoice(path, value, issue.values.map(String))];
  if (issue.code === 'invalid_union') return fromUnion(path, value, issue.errors);
  let rule = issue.message;
  if (issue.code === 'too_big') rule = `must be at most ${issue.maximum}`;
  if (issue.code === 'too_small') {
    rule =
      issue.origin === 'array'
        ? 'must not be empty'
        : `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}`;
  }
  return [problem(codeAt(path, 'bad-value'), path, `${subject(path)} ${rule}.`, 'Correct the value, or remove it.')];
}

export interface Validated {
  /** Without the invalid parts, so that the rest can be checked in the same run. */
  policy: Policy | undefined;
  problems: Problem[];
  /** The parts that were left out. */
  dropped: PolicyPath[];
}

const MAX_ROUNDS = 8;

/** Removes the nearest key at or above the path. Removing a list entry would shift the positions of the later ones. */
function drop(data: unknown, path: PolicyPath): PolicyPath {
  for (let depth = path.length; depth > 0; depth -= 1) {
    const [owner, key] = [getAt(data, path.slice(0, depth - 1)), String(path[depth - 1])];
    if (isObject(owner) && Object.hasOwn(owner, key)) {
      Reflect.deleteProperty(owner, key);
      return path.slice(0, depth);
    }
  }
  return [];
}

function parse(data: unknown): { policy?: Policy; problems: Problem[] } {
  const result = policySchema.safeParse(data, { reportInput: true, jitless: true });
  if (result.success) return { policy: result.data, problems: [] };
  return { problems: result.error.issues.flatMap((issue) => schemaProblems(issue)) };
}

export function validate(data: unknown): Validated {
  const { policy, problems } = parse(data);
  const dropped: PolicyPath[] = [];
  if (policy !== undefined || !isObject(data)) return { policy, problems, dropped };

  // Through JSON, so that values that aliases share become separate copies.
  const rest: unknown = JSON.parse(JSON.stringify({ ...data, version: 1 }));
  for (let round = 0; round < MAX_ROUNDS; round += 1) {
    const attempt = parse(rest);
    if (attempt.policy !== undefined) return { policy: attempt.policy, problems, dropped };
    for (const { path } of attempt.problems) {
      if (getAt(rest, path.slice(0, -1)) !== undefined) dropped.push(drop(rest, path));
    }
  }
  return { policy: undefined, problems, dropped };
}
