import { isAgentPath, readFrontmatter } from '../clients/claude/facts/frontmatter.ts';
import type { Position } from '../diagnostics/types.ts';
import { definitionOf, frontmatterFault, type Sorted, setAsideUnfit, THEN_IMPORT, textOf } from './definitions.ts';
import { type Folder, filesAt, leaveOut, readFound } from './folder.ts';
import { finding } from './source-text.ts';
import type { Definition, FolderFile } from './types.ts';

const NOT_AN_AGENT = 'not an agent to the client';

function agentFault({ name, values: { description } }: Definition): [key: string, cause: string] | undefined {
  if (name === '') return ['name', 'it has no "name" that is text'];
  if (/^-|:/.test(name)) return ['name', 'its name starts with "-" or holds ":"'];
  const isDescribed = typeof description === 'string' && description !== '';
  return isDescribed ? undefined : ['description', 'it has no "description" that is text'];
}

function readAgent(folder: Folder, file: FolderFile): Definition[] {
  const refuse = (position: Position, cause: string): [] => {
    const message = `The client does not load this agent, since ${cause}.`;
    folder.notes.diagnostics.push(finding('not-loaded', file.path, position, message, `Mend that, ${THEN_IMPORT}`));
    return leaveOut(folder, file.path, NOT_AN_AGENT);
  };
  const frontmatter = readFrontmatter(textOf(file));
  if (frontmatter === undefined) {
    const fault = frontmatterFault(file);
    return fault ? refuse(fault.position, fault.cause) : leaveOut(folder, file.path, NOT_AN_AGENT);
  }
  const agent = definitionOf('agents', file, frontmatter);
  const [key, cause] = agentFault(agent) ?? [];
  if (key === undefined || cause === undefined) return [agent];
  const isDocument = !('name' in agent.values || 'description' in agent.values);
  return isDocument ? leaveOut(folder, file.path, NOT_AN_AGENT) : refuse(agent.source.locate([key]), cause);
}

export function readAgents(folder: Folder): Sorted {
  const found = filesAt(folder, 'agents').flatMap((one) =>
    isAgentPath(one.path) ? [one] : leaveOut(folder, one.path, NOT_AN_AGENT),
  );
  const agents = readFound(folder, found).flatMap((file) => readAgent(folder, file));
  // Of several files with one name, the client keeps the last in the order of their paths.
  const winners = new Map(agents.map((agent) => [agent.name, agent]));
  const shadowed = agents.filter((agent) => winners.get(agent.name) !== agent);
  for (const { name, source } of shadowed) {
    const message = `The client does not load this agent: ${winners.get(name)?.file.path} has the same name.`;
    const hint = 'The policy copies it unchanged, under "files". Remove it, or rename it.';
    folder.notes.diagnostics.push(finding('not-loaded', source.path, source.locate(['name']), message, hint));
  }
  const loaded = agents.filter((agent) => winners.get(agent.name) === agent);
  return setAsideUnfit(
    folder,
    loaded,
    shadowed.map(({ file }) => file),
  );
}
