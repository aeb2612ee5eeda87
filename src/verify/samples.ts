// Makes up calls and prompts for rules. Each is a guess, and is kept only if the rules agree with it.

import { sample, stringMatching } from 'fast-check';
import { splitMcpName } from '../clients/claude/facts/tools.ts';
import { coverageOf } from '../engine/coverage.ts';
import { passesGate } from '../engine/gates.ts';
import { gatesOf } from '../model/callers.ts';
import { agentNames, callerOf } from '../model/names.ts';
import { regexOf } from '../model/regex.ts';
import type { CallSelector, Gate, Rules } from '../model/rules.ts';
import { USUAL_SANDBOX_PATHS } from '../model/sandbox.ts';
import { ANY_WORDS, parsePattern } from '../model/tool-rules/command-pattern.ts';
import type { Group } from '../model/tool-rules/group.ts';
import { matchesSomeCalls, type ToolRule } from '../model/tool-rules/index.ts';
import { getOwn, type JsonObject, mapValues, unique } from '../util/data.ts';
import { shellQuote } from '../util/escape.ts';
import { matchesStars } from '../util/stars.ts';
import { type Probe, simulate } from './probe.ts';
import { UNNAMED_SKILL, type VerifyTarget } from './target.ts';

/** What replaces a star. */
export const PLACEHOLDER = 'bylaw-probe';

/** Anchors, word boundaries and lookarounds, which the generator does not take. Escapes and classes are skipped. */
const ASSERTION = /\\[bB]|(\\.|\[(?:\\.|[^\]\\])*\])|[$^]|\(\?<?[=!](?:\\.|[^()\\]|\([^()]*\))*\)/gs;

/** Texts that match, shortest first, and the same on every run. */
export function regexSamples(pattern: string): string[] {
  const regex = regexOf(pattern);
  const plain = regex.source.replace(ASSERTION, (_match, kept?: string) => kept ?? '');
  let guesses: string[];
  try {
    guesses = sample(stringMatching(new RegExp(`^(?:${plain})$`), { size: 'xsmall' }), { seed: 1, numRuns: 100 });
  } catch {
    // A back reference, or other syntax that the generator lacks.
    return [];
  }
  const oddness = (text: string): number => text.length + 10 * text.replace(/[\w ]/g, '').length;
  return unique(guesses.filter((text) => regex.test(text))).sort((left, right) => oddness(left) - oddness(right));
}

function argumentOf({ text }: ToolRule): string {
  return /\((.*)\)$/s.exec(text)?.[1]?.trim() ?? '';
}

function pathWord(path: string): string {
  return path.startsWith('~/') ? `~/${shellQuote(path.slice(2))}` : shellQuote(path);
}

/** A path for the glob in `Edit(glob)` or `Read(glob)`, as a probe spells it. */
export function pathSample(rule: ToolRule, { scope }: Rules): string {
  return argumentOf(rule)
    .replace(/^\/\//, '/')
    .replace(/^\$CONFIG(?=\/|$)/, scope === 'user' ? '~/.claude' : '.claude')
    .replace(/\/$/, '/**')
    .replace(/\\(.)|\*\*\/|\*+|\?|\{([^,}]*)[^}]*\}|\[([^\]])[^\]]*\]/gs, (match, escaped, first, member) => {
      if (match === '**/') return '';
      if (member === '!' || member === '^' || match === '?') return '_';
      return escaped ?? first?.replace(/\*+/g, PLACEHOLDER) ?? member ?? PLACEHOLDER;
    });
}

/** A command for the pattern in `Bash(pattern)`. */
function commandSample(pattern: string): string {
  const words = parsePattern(pattern).words.flatMap((word, index) => {
    if (word === ANY_WORDS) return index === 0 ? [PLACEHOLDER] : [];
    return [word.join('') || PLACEHOLDER];
  });
  return words.map((word) => (/^[\w./:=+@-]+$/.test(word) ? word : shellQuote(word))).join(' ');
}

export type Sample = Pick<Probe, 'tool' | 'input'>;

const READING = { command: `ls ${PLACEHOLDER}` };
/** It contacts no forge. */
const FORGE_READING = { command: 'gh --version' };
const WRITING = { command: `touch ${PLACEHOLDER}` };

/** The least that Claude Code accepts for each tool. None of it comes from a policy. */
export const PLAIN_INPUTS: Record<string, JsonObject> = {
  Write: { file_path: `${PLACEHOLDER}.txt`, content: 'probe' },
  Edit: { file_path: `${PLACEHOLDER}.txt`, old_string: '', new_string: 'probe' },
  NotebookEdit: { notebook_path: `${PLACEHOLDER}.ipynb`, new_source: 'probe' },
  Read: { file_path: `${PLACEHOLDER}.txt` },
  Grep: { pattern: PLACEHOLDER },
  Glob: { pattern: PLACEHOLDER },
  Bash: WRITING,
  Monitor: { ...WRITING, description: 'probe', timeout_ms: 1000 },
  WebFetch: { url: `https://${PLACEHOLDER}.invalid/`, prompt: 'probe' },
  WebSearch: { query: PLACEHOLDER },
  Agent: { subagent_type: 'others', prompt: 'Go', description: 'probe' },
  Skill: { skill: UNNAMED_SKILL },
};

/** The members that a subagent is offered too. */
const TRIED_MEMBERS: Record<Group, string[]> = {
  write: ['Write', 'Edit'],
  shell: ['Bash', 'Monitor'],
  spawn: ['Agent', 'Skill'],
  web: ['WebFetch', 'WebSearch'],
  'mcp-read': [],
};

function plain(tool: string, input: JsonObject = {}): Sample {
  return { tool, input: { ...getOwn(PLAIN_INPUTS, tool), ...input } };
}

function filled(glob: string): string {
  return glob.replace(/\*+/g, PLACEHOLDER);
}

/** Each inner list contains guesses for one sample, the best first. */
function guessesFor(target: VerifyTarget, prompts: Prompts, rule: ToolRule): Sample[][] {
  const { rules } = target;
  const starting = (agent: string): Sample =>
    plain('Agent', { subagent_type: agent, prompt: prompts.passing(callerOf(rules, agent, true)) ?? 'Go' });
  const whole = (tool: string): Sample[][] => {
    if (tool === 'Agent') return [['others', ...agentNames(rules)].map(starting)];
    return tool === 'Bash' ? [[plain(tool)], [plain(tool, READING)]] : [[plain(tool)]];
  };
  switch (rule.kind) {
    case 'tool': {
      if (!rule.name.includes('*')) return whole(rule.name);
      const known = [...target.tools].filter((tool) => matchesSomeCalls(rule, tool));
      // A tool that the policy does not list cannot be stripped, so only it tests the guard.
      const unlisted = filled(rule.name) + (splitMcpName(rule.name)?.tool === undefined ? `__${PLACEHOLDER}` : '');
      return [known.map((tool) => plain(tool)), unlisted.startsWith('mcp__') ? [plain(unlisted)] : []];
    }
    case 'group':
      if (rule.members !== undefined) return [rule.members.map((tool) => plain(tool))];
      return TRIED_MEMBERS[rule.group].flatMap(whole);
    case 'inspect':
      return [[plain('Bash', rule.forge ? FORGE_READING : READING)]];
    case 'sandboxed':
      return [[plain('Bash', { command: `${USUAL_SANDBOX_PATHS[rules.scope]} ${WRITING.command}` })]];
    case 'command':
      return [[plain('Bash', { command: commandSample(rule.pattern) })]];
    case 'path': {
      const file_path = pathSample(rule, rules);
      const command = `${rule.access === 'edit' ? 'touch' : 'cat'} -- ${pathWord(file_path)}`;
      return [[plain(rule.access === 'edit' ? 'Write' : 'Read', { file_path })], [plain('Bash', { command })]];
    }
    case 'commandOnPath': {
      const command = commandSample(rule.command.pattern);
      const word = pathWord(pathSample(rule.path, rules));
      // The file comes last, or after another operand as with `mv`, or first as with `find`.
      const guesses = [
        `${command} ${word}`,
        `${command} ${PLACEHOLDER} ${word}`,
        `${command} ${word} ${PLACEHOLDER}`,
        command.replace(/ |$/, () => ` ${word} `),
      ];
      return [guesses.map((guess) => plain('Bash', { command: guess }))];
    }
    case 'push':
      return [[plain('Bash', { command: `git push ${PLACEHOLDER} ${shellQuote(filled(rule.branch))}` })]];
    case 'agent':
      return [[...agentNames(rules).filter((name) => matchesStars(rule.name, name)), filled(rule.name)].map(starting)];
    case 'skill': {
      const skills = [...Object.keys(rules.skills).filter((name) => matchesStars(rule.name, name)), filled(rule.name)];
      const args = (skill: string): string | undefined =>
        prompts.passing(callerOf(rules, getOwn(rules.skills, skill)?.agent, true));
      return [skills.map((skill) => plain('Skill', { skill, args: args(skill) }))];
    }
    case 'domain':
      return [[plain('WebFetch', { url: `https://${filled(rule.host)}/` })]];
  }
}

/** The sample as it is, and with fields that match the selector's `input` patterns. */
function withFields({ input = {} }: CallSelector, sample: Sample): Sample[] {
  const fields = mapValues(input, (pattern) => regexSamples(pattern)[0]);
  const { content, ...others } = fields;
  const renamed = sample.tool === 'Edit' && content !== undefined ? { ...others, new_string: content } : fields;
  return [sample, { ...sample, input: { ...sample.input, ...renamed } }];
}

export interface Samples {
  covered: Sample[];
  /** Calls that `except` or `input` exempts. */
  nearMisses: Sample[];
  /** The entries of `tools` for which no call was found. */
  missed: string[];
}

export function covers(target: VerifyTarget, selector: CallSelector, sample: Sample): boolean {
  return coverageOf(target.rules, selector, ...simulate(target, { agent: 'main', ...sample })) !== undefined;
}

export function samplesOf(target: VerifyTarget, prompts: Prompts, selector: CallSelector): Samples {
  const find = (rule: ToolRule, wanted: boolean): Sample[] =>
    guessesFor(target, prompts, rule)
      .map((guesses) => guesses.flatMap((guess) => withFields(selector, guess)))
      .map((guesses) => guesses.find((guess) => covers(target, selector, guess) === wanted))
      .filter((guess) => guess !== undefined);
  const found = selector.tools.map((rule) => ({ rule, samples: find(rule, true) }));
  const exempting = [...(selector.except ?? []), ...(selector.input === undefined ? [] : selector.tools)];
  return {
    covered: found.flatMap(({ samples }) => samples),
    nearMisses: exempting.flatMap((rule) => find(rule, false).slice(0, 1)),
    missed: found.filter(({ samples }) => samples.length === 0).map(({ rule }) => rule.text),
  };
}

/** A call that the capability covers, and that the allowance takes out of it. */
export function allowedSample(
  target: VerifyTarget,
  prompts: Prompts,
  capability: CallSelector,
  allowance: ToolRule,
): Sample | undefined {
  const lifted = { ...capability, except: [allowance] };
  const { covered } = samplesOf(target, prompts, capability);
  const guesses = guessesFor(target, prompts, allowance)
    .flat()
    .flatMap((guess) => withFields(capability, guess));
  return [...guesses, ...covered].find((guess) => covers(target, capability, guess) && !covers(target, lifted, guess));
}

export interface Prompts {
  /** Passes every gate of the agent. */
  passing(agent: string): string | undefined;
  /** Fails this gate, and if possible no other of the agent's. */
  failing(agent: string, gate: string): string | undefined;
}

const PLAIN_PROMPTS = ['Go', 'Tidy up', '0', '?'];

function gateSamples({ match, unless }: Gate): string[] {
  return [...match.flatMap((pattern) => regexSamples(pattern).slice(0, 1)), ...(unless?.anyWord.slice(0, 1) ?? [])];
}

/** Finds prompts from the gates' own patterns, and else among the policy's tests. */
export function promptsFor({ rules, project }: VerifyTarget): Prompts {
  const samples = mapValues(rules.gates, gateSamples);
  const tested = project.policy.tests.map(({ prompt = '' }) => prompt);
  const passes = (name: string, prompt: string): boolean => {
    const gate = getOwn(rules.gates, name);
    return gate === undefined || passesGate(gate, prompt);
  };

  function passingAll(gates: readonly string[]): string[] {
    const each = gates.map((gate) => getOwn(samples, gate) ?? []);
    const firsts = each.flatMap((texts) => texts.slice(0, 1));
    const guesses = [firsts.join(' '), firsts.toReversed().join(' '), ...each.flat(), ...PLAIN_PROMPTS, ...tested];
    // Claude Code trims a command's arguments, so a prompt must pass without its outer spaces.
    return guesses
      .map((text) => text.trim())
      .filter((text) => text !== '' && gates.every((gate) => passes(gate, text)));
  }

  return {
    passing: (agent) => passingAll(gatesOf(rules, agent))[0],
    failing: (agent, gate) =>
      [...passingAll(gatesOf(rules, agent).filter((other) => other !== gate)), ...PLAIN_PROMPTS].find(
        (text) => !passes(gate, text),
      ),
  };
}
