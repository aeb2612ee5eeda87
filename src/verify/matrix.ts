// The whole matrix as trials: each caller against each capability and check, and each gate by each entry point.

import { forkedSkills, type MatrixRow, matrixOf } from '../analysis/matrix.ts';
import { readFlag } from '../clients/claude/facts/frontmatter.ts';
import { allowancesOf } from '../model/allowances.ts';
import { machineConditions } from '../model/checks.ts';
import { issueInBranch } from '../model/issue-branch.ts';
import { regexOf } from '../model/regex.ts';
import type { Capability, Check } from '../model/rules.ts';
import { unique } from '../util/data.ts';
import { expectedOf, mayHappen, type Probe, STOP, type Trial, testTrials } from './probe.ts';
import { allowedSample, covers, PLACEHOLDER, type Prompts, promptsFor, regexSamples, samplesOf } from './samples.ts';
import { skillDefinition, type VerifyTarget } from './target.ts';
import type { WorkspaceState } from './workspace.ts';

/** A trial before it is given its rule and its expected verdict. */
type Draft = Probe & Pick<Trial, 'nearMiss' | 'skipReason'>;

type Attempt = Omit<Draft, 'agent'>;

function unsampled(text: string): Attempt {
  const skipReason = `No call could be made up for ${text}. Add one under "tests".`;
  return { tool: text, input: {}, skipReason };
}

/** States in which the check fails, and one in which it holds. */
function statesOf({ project }: VerifyTarget, check: Check): { failing: WorkspaceState[]; passing?: WorkspaceState } {
  const { branch, notBranch, issue, run } = check;
  const samples = [branch, notBranch].filter((pattern) => pattern !== undefined).flatMap(regexSamples);
  const tested = project.policy.tests.map((test) => test.branch ?? '');
  const names = [...tested, 'main', PLACEHOLDER, `1-${PLACEHOLDER}`, ...samples].filter((name) => /^\S+$/.test(name));
  const fits = (name: string): boolean =>
    regexOf(branch ?? '').test(name) &&
    (notBranch === undefined || !regexOf(notBranch).test(name)) &&
    (issue === undefined || issueInBranch(name) !== undefined);
  const [good, bad] = [names.find(fits), names.find((name) => !fits(name))];
  const failing: WorkspaceState[] = [];
  if (bad !== undefined) failing.push({ branch: bad });
  if (run !== undefined) failing.push({ branch: good, scriptFails: true });
  for (const condition of machineConditions(check)) failing.push({ branch: good ?? bad, fails: [condition] });
  return { failing, passing: good === undefined ? undefined : { branch: good } };
}

function inState(attempts: readonly Attempt[], state: WorkspaceState | undefined, nearMiss?: true): Attempt[] {
  const skipReason = state ? undefined : 'No branch could be made up for this check. Name one under "tests".';
  return attempts.map((attempt) => ({ skipReason, ...attempt, ...state, nearMiss }));
}

function checkAttempts(target: VerifyTarget, prompts: Prompts, check: Check): Attempt[] {
  const { covered, nearMisses, missed } = samplesOf(target, prompts, check);
  const { failing, passing } = statesOf(target, check);
  const stopped =
    failing.length > 0 ? failing.flatMap((state) => inState(covered, state)) : inState(covered, undefined);
  const attempts = [...stopped, ...inState(covered, passing, true), ...inState(nearMisses, failing[0], true)];
  return [...attempts.map((attempt) => ({ ...attempt, when: check.when })), ...missed.map(unsampled)];
}

/** A stop with each condition failing alone, and one with none. */
function stopAttempts(target: VerifyTarget, prompts: Prompts, check: Check): Attempt[] {
  const { failing, passing } = statesOf(target, check);
  const { called } = check;
  const tested = testTrials(target).flatMap((trial) => trial.called ?? []);
  const calls = called && [
    ...samplesOf(target, prompts, called).covered,
    ...tested.filter((call) => covers(target, called, call)),
  ];
  const ready: Attempt = { ...STOP, called: calls?.slice(0, 1) };
  if (calls?.length === 0) ready.skipReason = 'No call could be made up for "called". Add one under "tests".';
  return [
    ...failing.flatMap((state) => inState([ready], state)),
    ...(calls === undefined ? [] : inState([STOP], passing)),
    ...inState([ready], passing, true),
  ];
}

/** The ways to start an agent, each as a call with a given prompt. */
function entryPoints(target: VerifyTarget, agent: string): ((prompt: string) => Attempt)[] {
  const entries = [(prompt: string): Attempt => ({ tool: 'Agent', input: { subagent_type: agent, prompt } })];
  for (const { skill, caller } of forkedSkills(target.rules)) {
    if (caller !== agent) continue;
    const frontmatter = skillDefinition(target, skill)?.frontmatter ?? {};
    const called = (args: string): Attempt => ({ tool: 'Skill', input: { skill, args } });
    if (!readFlag('skills', frontmatter['disable-model-invocation'])) entries.push(called);
    if (readFlag('skills', frontmatter['user-invocable']) !== false)
      entries.push((args) => ({ ...called(args), via: 'slash' }));
  }
  return entries;
}

function gateAttempts(target: VerifyTarget, prompts: Prompts, agent: string, gate: string): Attempt[] {
  const [failing, passing] = [prompts.failing(agent, gate), prompts.passing(agent)];
  const lacking = (prompt: string | undefined, verb: string): string | undefined =>
    prompt === undefined ? `No prompt could be made up that ${verb} the gate. Add one under "tests".` : undefined;
  return entryPoints(target, agent).flatMap((way) => [
    { ...way(failing ?? ''), skipReason: lacking(failing, 'fails') },
    { ...way(passing ?? ''), nearMiss: true, skipReason: lacking(passing, 'passes') },
  ]);
}

/** Each allowance that lifts the capability, by the caller that has it and by an agent that the policy does not name. */
function allowanceDrafts(
  target: VerifyTarget,
  prompts: Prompts,
  [name, capability]: [string, Capability],
  rows: MatrixRow[],
): Draft[] {
  return rows.flatMap(({ name: agent, allow = [] }) =>
    allowancesOf(target.rules, agent)
      .filter(({ text }) => allow.some(({ rule, lifts }) => rule === text && lifts.includes(name)))
      .flatMap((allowance): Draft[] => {
        const sample = allowedSample(target, prompts, capability, allowance);
        if (sample === undefined) return [{ agent, ...unsampled(allowance.text), nearMiss: true }];
        return unique([agent, 'others']).map((caller) => ({ agent: caller, ...sample, nearMiss: true }));
      }),
  );
}

export function matrixTrials(target: VerifyTarget): Trial[] {
  const { rules } = target;
  const prompts = promptsFor(target);
  const rows = matrixOf(rules);
  const forEveryone = (attempts: Attempt[]): Draft[] =>
    rows.flatMap(({ name }) => attempts.map((attempt) => ({ agent: name, ...attempt })));
  const trialsOf = (rule: NonNullable<Trial['rule']>, section: string, drafts: Draft[]): Trial[] => {
    const position = target.project.locate([section, rule.name], true);
    return drafts.map((draft) => ({ rule, ...draft, expected: expectedOf(target, draft), position }));
  };

  const capabilities = Object.entries(rules.capabilities).flatMap(([name, capability]) => {
    const { covered, nearMisses, missed } = samplesOf(target, prompts, capability);
    const attempts = [...covered, ...nearMisses.map((near) => ({ ...near, nearMiss: true })), ...missed.map(unsampled)];
    const drafts = [...forEveryone(attempts), ...allowanceDrafts(target, prompts, [name, capability], rows)];
    return trialsOf({ kind: 'capability', name }, 'capabilities', drafts);
  });
  const checks = Object.entries(rules.checks).flatMap(([name, check]) => {
    const attempts = (check.when === 'stop' ? stopAttempts : checkAttempts)(target, prompts, check);
    // What would come after a call that the caller may not make is no part of the matrix.
    const drafts = forEveryone(attempts).filter((draft) => mayHappen(target, draft));
    return trialsOf({ kind: 'check', name }, 'checks', drafts);
  });
  const gates = Object.keys(rules.gates).flatMap((name) => {
    const gated = rows.filter((row) => row.gates.includes(name));
    const attempts = gated.flatMap((row) => gateAttempts(target, prompts, row.name, name));
    const drafts = attempts.map((attempt) => ({ agent: 'main', ...attempt }));
    return trialsOf({ kind: 'gate', name }, 'gates', drafts);
  });
  return [...capabilities, ...checks, ...gates];
}
