import { readFrontmatter, skillNameAt } from '../clients/claude/facts/frontmatter.ts';
import { groupBy } from '../util/data.ts';
import { definitionOf, frontmatterFault, type Sorted, setAsideUnfit, THEN_IMPORT, textOf } from './definitions.ts';
import { type Folder, type Found, filesAt, leaveOut, readFound } from './folder.ts';
import { finding, positionIn } from './source-text.ts';
import type { Definition, FolderFile } from './types.ts';

function leaveNonSkill(folder: Folder, path: string, files: Found[]): void {
  leaveOut(folder, files[0]?.path === path ? path : `${path}/`, 'not a skill to the client');
  const hint = `Move it to skills/<name>/SKILL.md, ${THEN_IMPORT}`;
  // One that a link brings to the top is loaded from there.
  for (const file of files.filter((one) => /\/skill\.md$/i.test(one.path) && !folder.taken.has(one.real))) {
    const message = 'The client finds a skill only at skills/<name>/SKILL.md, so it does not load this one.';
    folder.notes.diagnostics.push(finding('not-loaded', file.path, positionIn(''), message, hint));
  }
}

/** The client loads a skill without frontmatter too. One whose frontmatter it cannot read is the user's to mend. */
function readSkill(folder: Folder, file: FolderFile): Definition | undefined {
  const frontmatter = readFrontmatter(textOf(file));
  const fault = frontmatter ? undefined : frontmatterFault(file);
  if (fault === undefined)
    return definitionOf('skills', file, frontmatter ?? { values: {}, body: textOf(file), repaired: false });
  const message = `The client ignores every key of this skill and runs it inline, since ${fault.cause}.`;
  const hint = 'The policy copies it unchanged, under "files". Mend it, and import again.';
  folder.notes.diagnostics.push(finding('not-loaded', file.path, fault.position, message, hint));
  return undefined;
}

function skillFolder(path: string): string {
  return path.split('/', 2).join('/');
}

export function readSkills(folder: Folder): Sorted {
  const found = filesAt(folder, 'skills');
  const isMain = ({ path }: Found): boolean => skillNameAt(path) !== undefined;
  const mains = readFound(folder, found.filter(isMain));
  const skillFolders = new Set(mains.map(({ path }) => skillFolder(path)));
  const isSupporting = (one: Found): boolean => !isMain(one) && skillFolders.has(skillFolder(one.path));
  const supportingFiles = groupBy(readFound(folder, found.filter(isSupporting)), ({ path }) => skillFolder(path));
  for (const [path, files] of groupBy(found, (one) => skillFolder(one.path))) {
    if (!files.some(isMain)) leaveNonSkill(folder, path, files);
    else if (!skillFolders.has(path) && files.length > 1) leaveOut(folder, `${path}/`, 'its SKILL.md was left out');
  }
  const skills: Definition[] = [];
  const unreadable: FolderFile[][] = [];
  for (const file of mains) {
    const supporting = supportingFiles.get(skillFolder(file.path)) ?? [];
    const skill = readSkill(folder, file);
    if (skill === undefined) unreadable.push([file, ...supporting]);
    else skills.push({ ...skill, supporting });
  }
  return setAsideUnfit(folder, skills, unreadable.flat());
}
