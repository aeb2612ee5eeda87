// Suggests capabilities for native tool lists that are repeated, or that do not restrict what they seem to.
import {
  BUILT_IN_TOOLS,
  canonicalTool,
  SHELL_TOOLS,
  splitMcpName,
  WRITE_TOOLS,
} from '../clients/claude/facts/tools.ts';
import type { Problem } from '../diagnostics/types.ts';
import { toolListIn } from '../policy/walk.ts';
import { groupBy, type JsonObject, unique } from '../util/data.ts';
import { listSome } from '../util/words.ts';
import { compileInMemory } from './compile-until-stable.ts';
import { policyText, yamlText } from './layout.ts';
import type { SourceDefinition } from './types.ts';

export interface Suggestion {
  name: string;
  why: string;
  agents: string[];
  capability: JsonObject;
  /** A piece of policy, to merge into the imported one. */
  yaml: string;
}

type Candidate = Omit<Suggestion, 'yaml'>;

function deniedBy({ values }: SourceDefinition): string[] {
  const isTool = (tool: string): boolean => BUILT_IN_TOOLS.includes(tool) || /^mcp__[\w-]+(__\*)?$/.test(tool);
  return unique((toolListIn(values.disallowedTools) ?? []).map(canonicalTool).filter(isTool));
}

function nameFor(tools: string[]): string {
  const [server, other] = unique(tools.map((tool) => splitMcpName(tool)?.server));
  if (server !== undefined && other === undefined && tools.every((tool) => tool.startsWith('mcp__')))
    return `${server}-tools`;
  if (tools.every((tool) => [...WRITE_TOOLS, ...SHELL_TOOLS].includes(tool))) {
    return tools.some((tool) => WRITE_TOOLS.includes(tool)) ? 'write-tools' : 'shell';
  }
  return 'restricted-tools';
}

/** Tools that exactly the same agents are denied belong together. */
function sharedDenials(agents: SourceDefinition[]): Candidate[] {
  const denials = agents.flatMap((agent) => deniedBy(agent).map((tool) => ({ tool, agent: agent.name })));
  const shared = [...groupBy(denials, ({ tool }) => tool)]
    .filter(([, deniers]) => deniers.length > 1)
    .map(([tool, deniers]) => ({ tool, names: deniers.map(({ agent }) => agent) }));
  const groups = [...groupBy(shared, ({ names }) => JSON.stringify(names)).values()].map((group) => ({
    names: group[0]?.names ?? [],
    tools: group.map(({ tool }) => tool),
  }));
  return groups.map(({ names, tools }) => ({
    name: nameFor(tools),
    why: `${names.length} agents each deny ${listSome(tools, 4)}. The capability replaces those entries of "disallowedTools".`,
    agents: names,
    // Denying Bash natively strips Monitor too.
    capability: { tools: tools.map((tool) => (tool === 'Bash' ? 'group:shell' : tool)) },
  }));
}

function readOnly(agents: SourceDefinition[], warnings: Problem[]): Candidate[] {
  const warned = new Set(warnings.filter(({ code }) => code === 'shell-can-write').map(({ path }) => path[1]));
  const names = agents.map(({ name }) => name).filter((name) => warned.has(name));
  if (names.length === 0) return [];
  const why =
    'These agents have no writing tool, but can write through Bash. This leaves them the commands that only read; add others, such as Bash(npm test *), to "except".';
  const capability = { tools: ['group:write', 'group:shell'], except: ['group:inspect'] };
  return [{ name: 'changes', why, agents: names, capability }];
}

function scopedShells(agents: SourceDefinition[]): Candidate[] {
  return agents.flatMap(({ name, values }) => {
    const tools = toolListIn(values.tools) ?? [];
    const except = tools.filter((tool) => tool.startsWith('Bash('));
    if (except.length === 0 || tools.includes('Bash')) return [];
    const why = `${name} gets all of Bash, not only ${listSome(except, 2)}. This limits it to those commands.`;
    return [{ name: 'full-shell', why, agents: [name], capability: { tools: ['group:shell'], except } }];
  });
}

function compiles({ name, capability }: Candidate): boolean {
  const text = policyText({ version: 1, capabilities: { [name]: capability } });
  return compileInMemory(text, []).compiled !== undefined;
}

export function suggestCapabilities(definitions: SourceDefinition[], warnings: Problem[]): Suggestion[] {
  // The guards of a capability need these two keys, which they cannot use under `extra`.
  const agents = definitions.filter(
    ({ section, extraKeys }) => section === 'agents' && !extraKeys.has('hooks') && !extraKeys.has('disallowedTools'),
  );
  const uses = new Map<string, number>();
  const candidates = [...sharedDenials(agents), ...readOnly(agents, warnings), ...scopedShells(agents)];
  return candidates.filter(compiles).map((candidate) => {
    const use = (uses.get(candidate.name) ?? 0) + 1;
    uses.set(candidate.name, use);
    const name = use === 1 ? candidate.name : `${candidate.name}-${use}`;
    const capability = { ...candidate.capability, holders: 'all' };
    const yaml = yamlText({
      capabilities: { [name]: capability },
      agents: Object.fromEntries(candidate.agents.map((agent) => [agent, { cannot: [name] }])),
    });
    return { ...candidate, name, capability, yaml };
  });
}
