// The whole matrix as trials: each caller against each capability and check, and each gate by each way in.

import { forkedSkills, matrixOf } from '../../analysis/matrix.ts';
import { readFlag } from '../../clients/claude/facts/frontmatter.ts';
import type { Check } from '../../model/rules.ts';
import { skillFrontmatter } from '../../policy/walk.ts';
import type { Locate } from '../../policy/yaml/positions.ts';
import { getOwn } from '../../util/data.ts';
import { expectedOf, type Probe } from '../probe.ts';
import type { Trial } from '../result.ts';
import type { Scene } from '../stage.ts';
import type { Subject } from '../subject.ts';
import { type Sample, samplesOf } from './call-samples.ts';
import { type Prompts, promptsFor } from './prompts.ts';
import { FILLER, regexSamples } from './text-samples.ts';

/** A trial before it is given its rule and its expected verdict. */
type Draft = Probe & Pick<Trial, 'nearMiss' | 'obstacle'>;

type Attempt = Omit<Draft, 'agent'>;

function unsampled(text: string): Attempt {
  const obstacle = `No call could be made up for ${text}. Add one under "tests".`;
  return { tool: text, input: {}, obstacle };
}

/** Scenes in which the check stops a call, and one in which it does not. */
function scenesOf({ project }: Subject, { branch, notBranch, run }: Check): { failing: Scene[]; passing?: Scene } {
  const names = [
    ...project.policy.tests.flatMap((test) => test.branch ?? []),
    ...['main', FILLER],
    ...[branch, notBranch].flatMap((pattern) => (pattern === undefined ? [] : regexSamples(pattern))),
  ].filter((name) => /^\S+$/.test(name));
  const fits = (name: string): boolean =>
    new RegExp(branch ?? '').test(name) && (notBranch === undefined || !new RegExp(notBranch).test(name));
  const [good, bad] = [names.find(fits), names.find((name) => !fits(name))];
  return {
    failing: [...(bad === undefined ? [] : [{ branch: bad }]), ...(run ? [{ branch: good, scriptFails: true }] : [])],
    passing: good === undefined ? undefined : { branch: good },
  };
}

function checkAttempts(subject: Subject, prompts: Prompts, check: Check): Attempt[] {
  const { covered, missed } = samplesOf(subject, prompts, check);
  const { failing, passing } = scenesOf(subject, check);
  const inScene = (scene: Scene | undefined, nearMiss?: true): Attempt[] =>
    covered.map((sample) => {
      const obstacle = scene ? undefined : 'No branch could be made up for this check. Name one under "tests".';
      return { ...sample, ...scene, nearMiss, obstacle };
    });
  const stopped = failing.length > 0 ? failing.flatMap((scene) => inScene(scene)) : inScene(undefined);
  return [...stopped, ...inScene(passing, true), ...missed.map(unsampled)];
}

/** The ways in that the client offers for an agent, each as a call with a given prompt. */
function waysTo({ rules, project }: Subject, agent: string): ((prompt: string) => Attempt)[] {
  const byTool = (prompt: string): Sample => ({ tool: 'Agent', input: { subagent_type: agent, prompt } });
  const bySkill = forkedSkills(rules)
    .filter(({ caller }) => caller === agent)
    .flatMap(({ skill }) => {
      const frontmatter = skillFrontmatter(getOwn(project.policy.skills, skill) ?? {});
      const called = (args: string): Attempt => ({ tool: 'Skill', input: { skill, args } });
      const typed = (args: string): Attempt => ({ ...called(args), via: 'slash' });
      return [
        ...(readFlag('skills', frontmatter['disable-model-invocation']) ? [] : [called]),
        ...(String(frontmatter['user-invocable']) === 'false' ? [] : [typed]),
      ];
    });
  return [byTool, ...bySkill];
}

function gateAttempts(subject: Subject, prompts: Prompts, agent: string, gate: string): Attempt[] {
  const [failing, passing] = [prompts.failing(agent, gate), prompts.passing(agent)];
  const lacking = (prompt: string | undefined, verb: string): string | undefined =>
    prompt === undefined ? `No prompt could be made up that ${verb} the gate. Add one under "tests".` : undefined;
  return waysTo(subject, agent).flatMap((way) => [
    { ...way(failing ?? ''), obstacle: lacking(failing, 'fails') },
    { ...way(passing ?? ''), nearMiss: true, obstacle: lacking(passing, 'passes') },
  ]);
}

export function matrixTrials(subject: Subject, locate: Locate): Trial[] {
  const { rules } = subject;
  const prompts = promptsFor(subject);
  const standings = matrixOf(rules);
  const forEveryone = (attempts: Attempt[]): Draft[] =>
    standings.flatMap(({ name }) => attempts.map((attempt) => ({ agent: name, ...attempt })));
  const trialsOf = (rule: NonNullable<Trial['rule']>, section: string, drafts: Draft[]): Trial[] => {
    const position = locate([section, rule.name], true);
    return drafts.map((draft) => ({ rule, ...draft, expected: expectedOf(subject, draft), position }));
  };

  const capabilities = Object.entries(rules.capabilities).flatMap(([name, capability]) => {
    const { covered, nearMisses, missed } = samplesOf(subject, prompts, capability);
    const attempts = [...covered, ...nearMisses.map((near) => ({ ...near, nearMiss: true })), ...missed.map(unsampled)];
    return trialsOf({ kind: 'capability', name }, 'capabilities', forEveryone(attempts));
  });
  const checks = Object.entries(rules.checks).flatMap(([name, check]) =>
    trialsOf({ kind: 'check', name }, 'checks', forEveryone(checkAttempts(subject, prompts, check))),
  );
  const gates = Object.keys(rules.gates).flatMap((name) => {
    const gated = standings.filter((standing) => standing.gates.includes(name));
    const attempts = gated.flatMap((standing) => gateAttempts(subject, prompts, standing.name, name));
    const drafts = attempts.map((attempt) => ({ agent: 'main', ...attempt }));
    return trialsOf({ kind: 'gate', name }, 'gates', drafts);
  });
  return [...capabilities, ...checks, ...gates];
}
