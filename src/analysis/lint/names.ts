// The names that a policy gives to itself, its rules, its agents and its skills.
import { BUILT_IN_AGENTS, looseName } from '../../clients/claude/facts/agents.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { isReserved } from '../../model/names.ts';
import type { Agent } from '../../policy/schema/definitions.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { foldCase } from '../../util/paths.ts';

const IDENTIFIER = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]*$/u;
const IDENTIFIER_HINT = 'Use letters, digits, "-", "_" and ".".';
const INVISIBLE = /^$|^\s|\s$|[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029]/u;

function badName(path: PolicyPath, cause: string, hint: string): Problem[] {
  return [keyProblem('bad-name', path, `${JSON.stringify(path.at(-1))} ${cause}.`, hint)];
}

/** For a name that becomes part of a generated file's name. */
export function identifierProblems(path: PolicyPath, name: string, noun: string): Problem[] {
  return IDENTIFIER.test(name) ? [] : badName(path, `cannot be the name of ${noun}`, IDENTIFIER_HINT);
}

function fileNameProblems(path: PolicyPath, name: string, hasOwnPath: boolean): Problem[] {
  if (INVISIBLE.test(name)) return badName(path, 'is empty or contains an invisible character', 'Type the name again.');
  if (hasOwnPath || !/[\\/]|^\.\.?$/.test(name)) return [];
  return badName(path, 'cannot be a file name', 'Rename it, or give its path under "output".');
}

function agentNameProblems(name: string, { external, output }: Agent): Problem[] {
  const path = ['agents', name];
  if (isReserved(name)) return badName(path, 'is reserved', `Use the top-level "${name}" key instead.`);
  if (name.startsWith('-')) return badName(path, 'starts with "-", so Claude Code would drop the agent', 'Rename it.');
  if (name.includes(':') && !external) {
    return badName(
      path,
      'contains ":", so Claude Code would drop the agent',
      'For a plugin\'s agent, add "external: true".',
    );
  }
  const builtIn = external && BUILT_IN_AGENTS.find((known) => known !== name && looseName(known) === looseName(name));
  if (builtIn) return badName(path, 'is not how Claude Code spells its built-in agent', `Did you mean "${builtIn}"?`);
  return fileNameProblems(path, name, external === true || output !== undefined);
}

/** A key, or a further name of the skill `owner`. */
interface Name {
  path: PolicyPath;
  name: string;
  owner: string;
}

function collisions(entries: Name[], fold: (name: string) => string): Problem[] {
  const first = new Map<string, string>();
  const problems: Problem[] = [];
  for (const { path, name, owner } of entries) {
    const earlier = first.get(fold(name)) ?? owner;
    first.set(fold(name), earlier);
    if (earlier === owner) continue;
    const message = `Claude Code or a file system cannot tell "${name}" from "${earlier}".`;
    problems.push({ ...problem('name-collision', path, message, 'Rename one of them.'), atKey: path.length === 2 });
  }
  return problems;
}

export function nameProblems(policy: Policy): Problem[] {
  const keys = (section: 'agents' | 'skills' | 'capabilities' | 'gates' | 'checks'): Name[] =>
    Object.keys(policy[section]).map((name) => ({ path: [section, name], name, owner: name }));
  const skillNames = keys('skills');
  for (const [owner, { name }] of Object.entries(policy.skills)) {
    if (name !== undefined) skillNames.push({ path: ['skills', owner, 'name'], name, owner });
  }
  const problems = [...keys('capabilities'), ...keys('gates'), ...keys('checks')].flatMap(({ path, name }) =>
    identifierProblems(path, name, 'a rule'),
  );
  if (!IDENTIFIER.test(policy.name.replaceAll(' ', '-'))) {
    problems.push(problem('bad-name', ['name'], 'The policy cannot have this name.', IDENTIFIER_HINT));
  }
  return [
    ...problems,
    ...Object.entries(policy.agents).flatMap(([name, agent]) => agentNameProblems(name, agent)),
    ...Object.entries(policy.skills).flatMap(([name, { output }]) =>
      fileNameProblems(['skills', name], name, output !== undefined),
    ),
    ...collisions(keys('agents'), looseName),
    ...collisions(skillNames, foldCase),
    ...collisions(keys('capabilities'), foldCase),
    ...collisions(keys('checks'), foldCase),
  ];
}
