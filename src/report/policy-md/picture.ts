import { callerNames, forkedSkills, startGates } from '../../analysis/matrix.ts';
import type { Rules } from '../../model/rules.ts';
import { groupBy } from '../../util/data.ts';
import { oneLine } from '../../util/escape.ts';
import { compareText, listWords } from '../../util/words.ts';

/** Past this many agents or skills behind the same gates, the picture shows one box, and the tables have the names. */
const MAX_NODES = 8;
const MAX_GROUPS = 12;

/** Made from the name rather than a counter, so that a new agent changes no other line. */
function nodeId(kind: string, name: string): string {
  return `${kind}_${name.replace(/[^A-Za-z0-9]/g, (character) => (character === '-' ? '__' : `_${character.charCodeAt(0)}_`))}`;
}

function label(text: string): string {
  return `"${oneLine(text).replace(/[^\p{L}\p{N} /:,.()-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

function gatesTitle(gates: string[]): string {
  return gates.length === 0 ? 'no gate' : `gate${gates.length > 1 ? 's' : ''}: ${listWords(gates.toSorted())}`;
}

/** A Mermaid flowchart with one line for each agent and skill. The arrow to an agent names its gates. */
export function picture(rules: Rules): string {
  const skillsOf = groupBy(forkedSkills(rules), ({ caller }) => caller);
  const agents = callerNames(rules).filter((name) => name !== 'main');
  const groups = [...groupBy(agents, (name) => gatesTitle(startGates(rules, name)))];
  const lines = ['tool{{"Agent tool"}}'];
  for (const [title, members] of groups.sort(([left], [right]) => compareText(left, right)).slice(0, MAX_GROUPS)) {
    const skills = members.flatMap((name) => skillsOf.get(name) ?? []);
    const arrow = `tool -. ${label(title)} .->`;
    if (members.length > MAX_NODES || skills.length > MAX_NODES) {
      const node = nodeId('agents', title);
      lines.push(`${arrow} ${node}[${label('agents (see the table)')}]`);
      if (skills.length > 0) lines.push(`${nodeId('skills', title)}([${label('their skills')}]) --> ${node}`);
      continue;
    }
    for (const name of members) lines.push(`${arrow} ${nodeId('agent', name)}[${label(name)}]`);
    for (const { skill, caller } of skills) {
      lines.push(`${nodeId('skill', skill)}([${label(`/${skill}`)}]) --> ${nodeId('agent', caller)}`);
    }
  }
  if (groups.length > MAX_GROUPS) lines.push(`tool -. "other gates" .-> more[${label('more agents')}]`);
  return ['flowchart LR', ...lines.map((line) => `  ${line}`)].join('\n');
}
