// The whole matrix as trials: each caller against each capability and check, and each gate by each entry point.
import { forkedSkills, matrixOf } from '../analysis/matrix.ts';
import { readFlag } from '../clients/claude/facts/frontmatter.ts';
import type { Check } from '../model/rules.ts';
import { expectedOf, type Probe, type Trial } from './probe.ts';
import { PLACEHOLDER, type Prompts, promptsFor, regexSamples, samplesOf } from './samples.ts';
import { skillDefinition, type VerifyTarget } from './target.ts';
import type { WorkspaceState } from './workspace.ts';

/** A trial before it is given its rule and its expected verdict. */
type Draft = Probe & Pick<Trial, 'nearMiss' | 'skipReason'>;

type Attempt = Omit<Draft, 'agent'>;

function unsampled(text: string): Attempt {
  const skipReason = `No call could be made up for ${text}. Add one under "tests".`;
  return { tool: text, input: {}, skipReason };
}

/** States in which the check stops a call, and one in which it does not. */
function statesOf(
  { project }: VerifyTarget,
  { branch, notBranch, run }: Check,
): { failing: WorkspaceState[]; passing?: WorkspaceState } {
  const samples = [branch, notBranch].filter((pattern) => pattern !== undefined).flatMap(regexSamples);
  const tested = project.policy.tests.map((test) => test.branch ?? '');
  const names = [...tested, 'main', PLACEHOLDER, ...samples].filter((name) => /^\S+$/.test(name));
  const fits = (name: string): boolean =>
    new RegExp(branch ?? '').test(name) && (notBranch === undefined || !new RegExp(notBranch).test(name));
  const [good, bad] = [names.find(fits), names.find((name) => !fits(name))];
  const failing: WorkspaceState[] = [];
  if (bad !== undefined) failing.push({ branch: bad });
  if (run !== undefined) failing.push({ branch: good, scriptFails: true });
  return { failing, passing: good === undefined ? undefined : { branch: good } };
}

function checkAttempts(target: VerifyTarget, prompts: Prompts, check: Check): Attempt[] {
  const { covered, missed } = samplesOf(target, prompts, check);
  const { failing, passing } = statesOf(target, check);
  const inState = (state: WorkspaceState | undefined, nearMiss?: true): Attempt[] =>
    covered.map((sample) => {
      const skipReason = state ? undefined : 'No branch could be made up for this check. Name one under "tests".';
      return { ...sample, ...state, nearMiss, skipReason };
    });
  const stopped = failing.length > 0 ? failing.flatMap((state) => inState(state)) : inState(undefined);
  return [...stopped, ...inState(passing, true), ...missed.map(unsampled)];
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
    return trialsOf({ kind: 'capability', name }, 'capabilities', forEveryone(attempts));
  });
  const checks = Object.entries(rules.checks).flatMap(([name, check]) =>
    trialsOf({ kind: 'check', name }, 'checks', forEveryone(checkAttempts(target, prompts, check))),
  );
  const gates = Object.keys(rules.gates).flatMap((name) => {
    const gated = rows.filter((row) => row.gates.includes(name));
    const attempts = gated.flatMap((row) => gateAttempts(target, prompts, row.name, name));
    const drafts = attempts.map((attempt) => ({ agent: 'main', ...attempt }));
    return trialsOf({ kind: 'gate', name }, 'gates', drafts);
  });
  return [...capabilities, ...checks, ...gates];
}
