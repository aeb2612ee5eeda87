import { posix } from 'node:path';
import { render } from '#assets';
import { copiesOf } from '../model/copies.ts';
import { skillPath } from '../model/definitions.ts';
import { joinParagraphs, type Project, textOf, withNewline } from '../policy/project.ts';
import type { Skill } from '../policy/schema/definitions.ts';
import type { Text } from '../policy/schema/parts.ts';
import type { JsonObject } from '../util/data.ts';
import { copiedFile, notice, type OutputFile, plainFile } from './file.ts';
import { yamlWriter } from './frontmatter.ts';

declare module '#assets' {
  interface Templates {
    'definition.md': { notice: string; frontmatter: string };
  }
}

/** Makes the text of an agent or skill file from its frontmatter, its prompt and a generated section. */
export type DefinitionWriter = (frontmatter: JsonObject, prompt: Text | undefined, section?: string) => string;

export function definitionWriter(project: Project): DefinitionWriter {
  const toYaml = yamlWriter();
  const comment = notice(project);
  return (frontmatter, prompt, section = '') => {
    const text = textOf(project, prompt);
    // A file is copied byte for byte. A one-line YAML string has no way to end in a newline, so it gets one.
    const body = joinParagraphs([typeof [prompt].flat().at(-1) === 'string' ? withNewline(text) : text, section]);
    return render('definition.md', { notice: comment, frontmatter: toYaml(frontmatter) }) + body;
  };
}

/** SKILL.md with its supporting files. The prompt may lie in that folder, and is not copied a second time. */
export function skillFiles(project: Project, name: string, skill: Skill, text: string): OutputFile[] {
  const path = skillPath(name, skill);
  const folder = posix.dirname(path);
  const { files: source } = skill;
  if (source === undefined) return [plainFile(path, text, ['skills', name])];
  const prompts = [skill.prompt]
    .flat()
    .filter((part) => typeof part === 'object')
    .map(({ file }) => posix.normalize(file));
  const isPrompt = (copy: OutputFile): boolean =>
    copy.path === path && prompts.includes(posix.join(source, posix.basename(path)));
  const supporting = copiesOf(project, source, folder, ['skills', name, 'files'])
    .map(copiedFile)
    .filter((copy) => !isPrompt(copy));
  return [plainFile(path, text, ['skills', name]), ...supporting];
}
