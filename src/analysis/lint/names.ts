import { BUILT_IN_AGENTS, looseName } from '../../clients/claude/facts/agents.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { isReserved } from '../../model/names.ts';
import type { Agent } from '../../policy/schema/definitions.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { foldCase } from '../../util/paths.ts';

export const IDENTIFIER = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]*$/u;
const INVISIBLE = /^$|^\s|\s$|[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029]/u;

function badName(path: PolicyPath, fault: string, hint: string): Problem[] {
  return [keyProblem('bad-name', path, `${JSON.stringify(path.at(-1))} ${fault}.`, hint)];
}

function unfitFileName(path: PolicyPath, name: string, hasOwnPath: boolean): Problem[] {
  if (INVISIBLE.test(name)) return badName(path, 'is empty or holds an invisible character', 'Type the name again.');
  if (hasOwnPath || !/[\\/]|^\.\.?$/.test(name)) return [];
  return badName(path, 'cannot be a file name', 'Rename it, or give its path under "output".');
}

function agentName(name: string, { external, output }: Agent): Problem[] {
  const path = ['agents', name];
  if (isReserved(name)) return badName(path, 'is reserved', `Use the top-level "${name}" key instead.`);
  if (name.startsWith('-')) return badName(path, 'starts with "-", so the client would drop the agent', 'Rename it.');
  if (name.includes(':') && !external) {
    return badName(
      path,
      'holds ":", so the client would drop the agent',
      'For a plugin\'s agent, add "external: true".',
    );
  }
  const builtIn = external && BUILT_IN_AGENTS.find((known) => known !== name && looseName(known) === looseName(name));
  if (builtIn) return badName(path, 'is not how the client spells its built-in agent', `Did you mean "${builtIn}"?`);
  return unfitFileName(path, name, external === true || output !== undefined);
}

function collisions(
  entries: { path: PolicyPath; name: string; owner: string }[],
  fold: (name: string) => string,
): Problem[] {
  const first = new Map<string, string>();
  return entries.flatMap(({ path, name, owner }) => {
    const earlier = first.get(fold(name)) ?? owner;
    first.set(fold(name), earlier);
    if (earlier === owner) return [];
    const message = `The client or a file system cannot tell "${name}" from "${earlier}".`;
    return [{ ...problem('name-collision', path, message, 'Rename one of them.'), atKey: path.length === 2 }];
  });
}

export function nameProblems(policy: Policy): Problem[] {
  const keys = (
    section: 'agents' | 'skills' | 'capabilities' | 'gates' | 'checks',
  ): { path: PolicyPath; name: string; owner: string }[] =>
    Object.keys(policy[section]).map((name) => ({ path: [section, name], name, owner: name }));
  const skillAliases = Object.entries(policy.skills).flatMap(([owner, { name }]) =>
    name === undefined ? [] : [{ path: ['skills', owner, 'name'], name, owner }],
  );
  const plain = 'Use letters, digits, "-", "_" and ".".';
  return [
    ...(IDENTIFIER.test(policy.name.replaceAll(' ', '-'))
      ? []
      : [problem('bad-name', ['name'], 'The policy cannot have this name.', plain)]),
    ...[...keys('capabilities'), ...keys('gates'), ...keys('checks')].flatMap(({ path, name }) =>
      IDENTIFIER.test(name) ? [] : badName(path, 'cannot be the name of a rule', plain),
    ),
    ...Object.entries(policy.agents).flatMap(([name, agent]) => agentName(name, agent)),
    ...Object.entries(policy.skills).flatMap(([name, { output }]) =>
      unfitFileName(['skills', name], name, output !== undefined),
    ),
    ...collisions(keys('agents'), looseName),
    ...collisions([...keys('skills'), ...skillAliases], foldCase),
    ...collisions(keys('capabilities'), foldCase),
    ...collisions(keys('checks'), foldCase),
  ];
}
