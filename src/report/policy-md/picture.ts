import { forkedSkills, type MatrixRow } from '../../analysis/matrix.ts';
import type { Rules } from '../../model/rules.ts';
import { oneLine } from '../../util/escape.ts';
import { count, listWords } from '../../util/words.ts';

/** Past this many agents or skills behind one gate, the picture shows their number, and the tables have the names. */
const MAX_NODES = 8;
const MAX_GROUPS = 12;

/** Made from the name rather than a counter, so that a new agent changes no other line. */
function nodeId(kind: string, name: string): string {
  return `${kind}_${name.replace(/[^A-Za-z0-9]/g, (character) => (character === '-' ? '__' : `_${character.charCodeAt(0)}_`))}`;
}

function label(text: string): string {
  return `"${oneLine(text).replace(/[^\p{L}\p{N} /:,.()-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

function groupLines(gates: string[], agents: string[], skills: { skill: string; caller: string }[]): string[] {
  const key = gates.join(' ');
  const group = nodeId('group', key);
  const isCrowded = agents.length > MAX_NODES;
  const nodeOf = (agent: string): string => (isCrowded ? nodeId('agents', key) : nodeId('agent', agent));
  const title = gates.length === 0 ? 'no gate' : `gate${gates.length > 1 ? 's' : ''}: ${listWords(gates)}`;
  const nodes = isCrowded
    ? [`${nodeOf('')}[${label(count(agents.length, 'agent'))}]`]
    : agents.map((agent) => `${nodeOf(agent)}[${label(agent)}]`);
  const edges =
    skills.length > MAX_NODES
      ? [`${nodeId('skills', key)}([${label(count(skills.length, 'skill'))}]) --> ${isCrowded ? nodeOf('') : group}`]
      : skills.map(({ skill, caller }) => `${nodeId('skill', skill)}([${label(`/${skill}`)}]) --> ${nodeOf(caller)}`);
  return [
    `subgraph ${group}[${label(title)}]`,
    ...nodes.map((node) => `  ${node}`),
    'end',
    `tool -.-> ${group}`,
    ...edges,
  ];
}

/** A Mermaid flowchart: each skill points at its agent, and each agent stands in a box named for its gates. */
export function picture(rules: Rules, matrix: readonly MatrixRow[]): string {
  const groups = new Map<string, { gates: string[]; agents: string[]; skills: { skill: string; caller: string }[] }>();
  const keys = new Map<string, string>();
  for (const { name, gates } of matrix.filter(({ name }) => name !== 'main')) {
    const key = gates.toSorted().join(' ');
    const group = groups.get(key) ?? { gates: gates.toSorted(), agents: [], skills: [] };
    group.agents.push(name);
    groups.set(key, group);
    keys.set(name, key);
  }
  for (const fork of forkedSkills(rules)) groups.get(keys.get(fork.caller) ?? '')?.skills.push(fork);
  const shown = [...groups.keys()].sort().slice(0, MAX_GROUPS);
  const lines = shown.flatMap((key) => {
    const { gates = [], agents = [], skills = [] } = groups.get(key) ?? {};
    return groupLines(gates, agents, skills);
  });
  const rest =
    groups.size > shown.length
      ? [`tool -.-> more[${label(`${count(groups.size - shown.length, 'more set')} of gates`)}]`]
      : [];
  return ['flowchart LR', ...['tool{{"Agent tool"}}', ...lines, ...rest].map((line) => `  ${line}`)].join('\n');
}
