// Every agent, skill and command that the policy installs: from its own keys, or copied through `files`.
import { posix } from 'node:path';
import { isAgentPath, readFrontmatter, skillNameAt } from '../clients/claude/facts/frontmatter.ts';
import type { PolicyPath } from '../diagnostics/types.ts';
import { type Project, textOf } from '../policy/project.ts';
import type { Agent, Skill } from '../policy/schema/definitions.ts';
import { agentFrontmatter, ownAgents, skillFrontmatter } from '../policy/walk.ts';
import { type JsonObject, unique } from '../util/data.ts';
import { decodeUtf8 } from '../util/decode.ts';
import type { Copy } from './copies.ts';

export interface Definition {
  /** A command is a skill in a single file, under `commands/`. */
  kind: 'agent' | 'skill' | 'command';
  /** What starts it: an agent's `name`, a skill's folder, or a command's path. */
  name: string;
  /** Its path in the Claude folder. */
  file: string;
  /** Its entry under `agents` or `skills`, or the entry of `files` that copies it. */
  path: PolicyPath;
  /** bylaw writes a copy as it is, so it gets no stripped tools and no hook of its own. */
  isCopy: boolean;
  /** As the user gave it, `extra` included. Its `hooks` are in `Model.hooks`. */
  frontmatter: JsonObject;
  prompt: string;
}

export function agentPath(name: string, { output }: Agent): string {
  return posix.normalize(output ?? `agents/${name}.md`);
}

export function skillPath(name: string, { output }: Skill): string {
  return posix.normalize(output ?? `skills/${name}/SKILL.md`);
}

/** What Claude Code loads from this path in the Claude folder. An agent's name is in its frontmatter. */
export function kindAt(path: string): { kind: Definition['kind']; name?: string } | undefined {
  if (isAgentPath(path)) return { kind: 'agent' };
  const skill = skillNameAt(path);
  if (skill !== undefined) return { kind: 'skill', name: skill };
  // On 2.1.358 commands/a/b.md is /a:b, and so is commands/a/b/SKILL.md or skill.md. Its `name` is no alias.
  if (/^commands\/skill\.md$/i.test(path)) return { kind: 'command', name: 'commands' };
  const command = /^commands\/(.+?)(?:\/[Ss][Kk][Ii][Ll][Ll])?\.md$/s.exec(path)?.[1];
  return command === undefined ? undefined : { kind: 'command', name: command.replaceAll('/', ':') };
}

function copiedDefinition({ path, bytes, origin }: Copy): Definition | undefined {
  const found = kindAt(path);
  if (found === undefined) return undefined;
  const text = decodeUtf8(bytes);
  const { values: frontmatter = {}, body: prompt = text } = readFrontmatter(text) ?? {};
  const name = found.name ?? frontmatter.name;
  // Claude Code loads no agent without a name.
  if (typeof name !== 'string') return undefined;
  return { kind: found.kind, name, file: path, path: origin, isCopy: true, frontmatter, prompt };
}

export function definitionsOf(project: Project, copies: readonly Copy[]): Definition[] {
  const { policy } = project;
  const agents = ownAgents(policy).map(
    ([name, agent]): Definition => ({
      kind: 'agent',
      name,
      file: agentPath(name, agent),
      path: ['agents', name],
      isCopy: false,
      frontmatter: agentFrontmatter(agent),
      prompt: textOf(project, agent.prompt),
    }),
  );
  const skills = Object.entries(policy.skills).map(
    ([name, skill]): Definition => ({
      kind: 'skill',
      name,
      file: skillPath(name, skill),
      path: ['skills', name],
      isCopy: false,
      frontmatter: skillFrontmatter(skill),
      prompt: textOf(project, skill.prompt),
    }),
  );
  return [...agents, ...skills, ...copies.flatMap((copy) => copiedDefinition(copy) ?? [])];
}

/** Every name that starts it. A skill also answers to its `name`, and to the folder that `output` gives it. */
export function namesOf({ kind, name, file, frontmatter }: Definition): string[] {
  const aliases = kind === 'skill' ? [frontmatter.name, skillNameAt(file)] : [];
  return unique([name, ...aliases.filter((alias) => typeof alias === 'string')]);
}
