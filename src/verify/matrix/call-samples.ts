// Makes up calls that fall under a rule.
import { splitMcpName } from '../../clients/claude/facts/tools.ts';
import { coverageOf } from '../../engine/coverage.ts';
import { agentNames, callerOf } from '../../model/names.ts';
import type { CallSelector } from '../../model/rules.ts';
import { knownTools } from '../../model/strip.ts';
import type { Group } from '../../model/tool-rules/group.ts';
import type { ToolRule } from '../../model/tool-rules/index.ts';
import { matchesSomeCalls } from '../../model/tool-rules/index.ts';
import { getOwn, type JsonObject, mapValues } from '../../util/data.ts';
import { matchesStars } from '../../util/escape.ts';
import { imagine, type Probe } from '../probe.ts';
import { type Subject, UNNAMED_SKILL } from '../subject.ts';
import type { Prompts } from './prompts.ts';
import { commandSample, FILLER, pathSample, regexSamples } from './text-samples.ts';

export type Sample = Pick<Probe, 'tool' | 'input'>;

const READING = { command: `ls ${FILLER}` };
const WRITING = { command: `touch ${FILLER}` };

/** The least that the client accepts for each tool. None of it comes from a policy. */
export const PLAIN_INPUTS: Record<string, JsonObject> = {
  Write: { file_path: `${FILLER}.txt`, content: 'probe' },
  Edit: { file_path: `${FILLER}.txt`, old_string: '', new_string: 'probe' },
  NotebookEdit: { notebook_path: `${FILLER}.ipynb`, new_source: 'probe' },
  Read: { file_path: `${FILLER}.txt` },
  Grep: { pattern: FILLER },
  Glob: { pattern: FILLER },
  Bash: WRITING,
  Monitor: { ...WRITING, description: 'probe', timeout_ms: 1000 },
  WebFetch: { url: `https://${FILLER}.invalid/`, prompt: 'probe' },
  WebSearch: { query: FILLER },
  Agent: { subagent_type: 'others', prompt: 'Go', description: 'probe' },
  Skill: { skill: UNNAMED_SKILL },
};

/** The members that a subagent is offered too. */
const TRIED_MEMBERS: Record<Group, string[]> = {
  write: ['Write', 'Edit'],
  shell: ['Bash', 'Monitor'],
  spawn: ['Agent', 'Skill'],
  web: ['WebFetch', 'WebSearch'],
};

function plain(tool: string, input: JsonObject = {}): Sample {
  return { tool, input: { ...getOwn(PLAIN_INPUTS, tool), ...input } };
}

function filled(glob: string): string {
  return glob.replace(/\*+/g, FILLER);
}

/** Each inner list holds guesses for one sample, the best first. */
function guessesFor(subject: Subject, prompts: Prompts, rule: ToolRule): Sample[][] {
  const { rules, project } = subject;
  const starting = (agent: string): Sample =>
    plain('Agent', { subagent_type: agent, prompt: prompts.passing(callerOf(rules, agent, true)) ?? 'Go' });
  const whole = (tool: string): Sample[][] => {
    if (tool === 'Agent') return [['others', ...agentNames(rules)].map(starting)];
    return tool === 'Bash' ? [[plain(tool)], [plain(tool, READING)]] : [[plain(tool)]];
  };
  const argument = /\((.*)\)$/s.exec(rule.text)?.[1]?.trim() ?? '';
  switch (rule.kind) {
    case 'tool': {
      if (!rule.name.includes('*')) return whole(rule.name);
      const known = knownTools(project.policy).filter((tool) => matchesSomeCalls(rule, tool));
      // A tool that the policy does not list cannot be stripped, so only it shows the guard at work.
      const unlisted = filled(rule.name) + (splitMcpName(rule.name)?.tool === undefined ? `__${FILLER}` : '');
      return [known.map((tool) => plain(tool)), unlisted.startsWith('mcp__') ? [plain(unlisted)] : []];
    }
    case 'group':
      return TRIED_MEMBERS[rule.group].flatMap(whole);
    case 'inspect':
      return [[plain('Bash', READING)]];
    case 'command':
      return [[plain('Bash', { command: commandSample(rule.pattern) })]];
    case 'path': {
      const file_path = pathSample(argument, rules.scope === 'user' ? '~/.claude' : '.claude');
      return [[plain(rule.access === 'edit' ? 'Write' : 'Read', { file_path })]];
    }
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

/** The sample as it is, and with fields that match the scope's `input` patterns. */
function withFields({ input = {} }: CallSelector, sample: Sample): Sample[] {
  const fields = mapValues(input, (pattern) => regexSamples(pattern)[0]);
  const { content, ...others } = fields;
  const renamed = sample.tool === 'Edit' && content !== undefined ? { ...others, new_string: content } : fields;
  return [sample, { ...sample, input: { ...sample.input, ...renamed } }];
}

export interface Samples {
  covered: Sample[];
  /** Calls that `except` or `input` lets out. */
  nearMisses: Sample[];
  /** The entries of `tools` for which no call was found. */
  missed: string[];
}

export function samplesOf(subject: Subject, prompts: Prompts, scope: CallSelector): Samples {
  const isCovered = (sample: Sample): boolean =>
    coverageOf(subject.rules, scope, ...imagine(subject, { agent: 'main', ...sample })) !== undefined;
  const find = (rule: ToolRule, wanted: boolean): Sample[] =>
    guessesFor(subject, prompts, rule).flatMap(
      (guesses) =>
        guesses.flatMap((guess) => withFields(scope, guess)).find((guess) => isCovered(guess) === wanted) ?? [],
    );
  const found = scope.tools.map((rule) => ({ rule, samples: find(rule, true) }));
  const lettingOut = [...(scope.except ?? []), ...(scope.input === undefined ? [] : scope.tools)];
  return {
    covered: found.flatMap(({ samples }) => samples),
    nearMisses: lettingOut.flatMap((rule) => find(rule, false).slice(0, 1)),
    missed: found.filter(({ samples }) => samples.length === 0).map(({ rule }) => rule.text),
  };
}
