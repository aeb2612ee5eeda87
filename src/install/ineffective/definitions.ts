// What makes a client load another agent or skill than ours, or none.

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isAgentPath, readFrontmatter, skillNameAt } from '../../clients/claude/facts/frontmatter.ts';
import { type DefinitionFile, type Folder, folderAt, readAgents, textAt } from '../../clients/claude/folder.ts';
import { ownAgents } from '../../policy/walk.ts';
import { isLink } from '../entry.ts';
import { type Finding, ineffective } from '../finding.ts';
import type { InstallTarget, OtherFolders } from '../target.ts';

/** A folder without the files that are `ours`. Neither client loads an unreadable file, so it counts as missing. */
function othersIn(dir: string, ours?: ReadonlySet<string>): Folder {
  const folder = folderAt(dir);
  return {
    list: (subfolder) => folder.list(subfolder).filter((path) => !ours?.has(path)),
    read(path: string): Buffer | undefined {
      try {
        return folder.read(path);
      } catch {
        return undefined;
      }
    },
  };
}

/** `ours` are the paths that the policy wants or is about to remove. */
export function claudeDefinitions(
  target: InstallTarget,
  ours: ReadonlySet<string>,
  { user, project }: OtherFolders,
): Finding[] {
  const names = new Set(ownAgents(target.policy).map(([name]) => name));
  const sameNamed = (dir: string, except?: ReadonlySet<string>): DefinitionFile[] =>
    names.size === 0
      ? []
      : readAgents(othersIn(dir, except)).filter(({ name, frontmatter }) => frontmatter.description && names.has(name));
  const skills = target.files.filter(({ path }) => skillNameAt(path) !== undefined);
  return [
    ...sameNamed(target.dir, ours).map(({ path, name }) =>
      ineffective(path, `Also defines the agent "${name}", and Claude Code loads only one of the two. Rename it.`),
    ),
    ...project.flatMap((folder) =>
      sameNamed(folder).map(({ path, name }) =>
        ineffective(join(folder, path), `Shadows the policy's agent "${name}" in this project. Rename or remove it.`),
      ),
    ),
    ...user.flatMap((folder) =>
      skills
        .filter(({ path }) => existsSync(join(folder, path)))
        .map(({ path }) =>
          ineffective(
            join(folder, path),
            `Shadows the policy's skill "${skillNameAt(path)}", since a user's skill wins. Rename or remove it.`,
          ),
        ),
    ),
  ];
}

function isBrokenYaml(text: string): boolean {
  const read = readFrontmatter(text);
  return read === undefined ? /^---\r?\n[\s\S]*\n---/.test(text) : read.repaired;
}

export function piDefinitions(
  { dir, files }: InstallTarget,
  ours: ReadonlySet<string>,
  { user, project }: OtherFolders,
): Finding[] {
  const agents = files.map(({ path }) => path).filter(isAgentPath);
  const isLoaded = (folder: string, path: string): boolean =>
    path.split('/').length === 2 && !isLink(join(folder, path));
  const names = new Set(agents.map((path) => path.toLowerCase()));
  const others = (agents.length === 0 ? [] : [dir, ...user, ...project]).flatMap((folder) =>
    othersIn(folder, folder === dir ? ours : undefined)
      .list('agents')
      .filter((path) => isAgentPath(path) && isLoaded(folder, path))
      .map((path) => ({ folder, path, shown: folder === dir ? path : join(folder, path) })),
  );
  return [
    ...agents
      .filter((path) => !isLoaded(dir, path))
      .map((path) =>
        ineffective(
          path,
          'pi skips an agent file that is a symbolic link or in a subfolder. Make it a plain file in agents/.',
        ),
      ),
    ...others
      .filter(({ folder, path }) => project.includes(folder) && names.has(path.toLowerCase()))
      .map(({ shown }) =>
        ineffective(
          shown,
          `Shadows the policy's agent "${basename(shown, '.md')}" in this project. Rename or remove it.`,
        ),
      ),
    ...others
      .filter(({ folder, path }) => isBrokenYaml(textAt(othersIn(folder), path) ?? ''))
      .map(({ shown }) =>
        ineffective(shown, 'Its frontmatter is not valid YAML, so pi loads no agent at all. Fix it.'),
      ),
  ];
}
