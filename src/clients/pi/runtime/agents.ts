import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getOwn, type JsonObject } from '../../../util/data.ts';
import { FALLBACK_AGENT, PI_AGENTS } from '../facts/agents.ts';
import type { Host } from './host.ts';

export interface Definition {
  name: string;
  frontmatter: JsonObject;
  body: string;
}

function agentFilesIn(piFolder: string): [name: string, file: string][] {
  const folder = join(piFolder, 'agents');
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith('.md'))
    .map(({ name }) => [name.slice(0, -'.md'.length), join(folder, name)]);
}

/** The agent that the orchestrator starts for a type: by its exact name, else in any letter case, else the fallback. */
export function definitionOf(type: unknown, host: Host): Definition {
  const files = new Map([...agentFilesIn(host.getAgentDir()), ...agentFilesIn(join(process.cwd(), '.pi'))]);
  const names = [...Object.keys(PI_AGENTS), ...files.keys()];
  const name =
    names.find((known) => known === type) ??
    names.find((known) => known.toLowerCase() === String(type).toLowerCase()) ??
    FALLBACK_AGENT;
  const file = files.get(name);
  if (file === undefined) return { name, frontmatter: getOwn(PI_AGENTS, name) ?? {}, body: '' };
  return { name, ...host.parseFrontmatter(readFileSync(file, 'utf8')) };
}
