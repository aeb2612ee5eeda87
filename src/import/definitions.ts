// What agent and skill files have in common.
import { isUtf8 } from 'node:buffer';
import { type Frontmatter, repairYaml, skillNameAt, splitFrontmatter } from '../clients/claude/facts/frontmatter.ts';
import type { Diagnostic, Position } from '../diagnostics/types.ts';
import { nativeAgentFields, nativeSkillFields } from '../policy/schema/definitions.ts';
import { parseYaml } from '../policy/yaml/parse.ts';
import { decodeText, toBytes } from '../util/decode.ts';
import type { Folder } from './folder.ts';
import { finding, isTooDeep, positionIn, sourceText } from './source-text.ts';
import type { Definition, FolderFile } from './types.ts';

export interface Sorted {
  definitions: Definition[];
  copies: FolderFile[];
}

export const THEN_IMPORT = 'then import again or add it to the policy.';

export function copiedAsIs(path: string, position: Position, cause: string): Diagnostic {
  const message = `${cause} The policy copies this file unchanged, under "files".`;
  return finding('copied-as-is', path, position, message, 'To give it capabilities, mend that and import again.');
}

export function textOf({ bytes }: FolderFile): string {
  return toBytes(bytes).toString();
}

function firstSyntaxFault(text: string, yaml: string): Position {
  const { line } = positionIn(yaml, parseYaml(yaml).problems[0]?.offset);
  const offset = text.split('\n', line - 1).reduce((sum, before) => sum + before.length + 1, 0);
  return positionIn(text, offset, text.length);
}

/** Why the client sees no frontmatter in a file that was meant to have some. Undefined for plain Markdown. */
export function frontmatterFault({ bytes }: FolderFile): { position: Position; cause: string } | undefined {
  const text = toBytes(bytes).toString();
  const parts = splitFrontmatter(text);
  if (parts !== undefined) {
    const position = firstSyntaxFault(text, repairYaml(parts.yaml));
    return { position, cause: 'its frontmatter is not a YAML mapping, even after the client has tried to mend it' };
  }
  if (!isUtf8(bytes) && decodeText(bytes)?.startsWith('---'))
    return { position: positionIn(''), cause: 'it is UTF-16' };
  if (/^---\r(?!\n)/.test(text)) return { position: positionIn(''), cause: 'its lines end in CR alone' };
  const opening = /^---+[ \t\r]*\n\s*(name|description):/m.exec(text.slice(0, 500));
  if (opening === null || text.slice(0, opening.index).includes('```')) return undefined;
  const cause = 'its frontmatter must start on the first line with "---", and end with another "---"';
  return { position: positionIn(text, opening.index), cause };
}

function textFindings(path: string, text: string, repaired: boolean): Diagnostic[] {
  const { yaml = '', body = '' } = splitFrontmatter(text) ?? {};
  const findings: Diagnostic[] = [];
  if (repaired) {
    const message = 'This is invalid YAML. The client mends it by quoting values, and the import read it the same way.';
    const hint = 'Nothing to do: generated files are valid. Other tools may refuse this one.';
    findings.push(finding('repaired-yaml', path, firstSyntaxFault(text, yaml), message, hint));
  }
  const head = text.slice(0, text.length - body.length);
  if (!yaml.endsWith('\n') || (!head.endsWith('\n') && body.trim() !== '')) {
    const offset = head.lastIndexOf('---');
    const message = 'The client ends the frontmatter at this "---". All that follows, keys too, is part of the prompt.';
    const hint = 'The import kept it so. Move what was meant as frontmatter from the prompt into the policy.';
    findings.push(finding('cut-by-dashes', path, positionIn(text, offset, offset + 3), message, hint));
  }
  return findings;
}

export function definitionOf(
  section: Definition['section'],
  file: FolderFile,
  { values, body, repaired }: Frontmatter,
): Definition {
  const text = textOf(file);
  const yaml = splitFrontmatter(text)?.yaml;
  const source = sourceText(file.path, text, repaired ? repairYaml(yaml ?? '') : (yaml ?? ''));
  if (yaml !== undefined) source.losses.push(...textFindings(file.path, text, repaired));
  const native = section === 'agents' ? { name: true, ...nativeAgentFields } : nativeSkillFields;
  const kept = new Set(Object.keys(values).filter((key) => !Object.hasOwn(native, key)));
  // In a policy, `agent` would imply the fork.
  if (section === 'skills' && 'agent' in values && values.context !== 'fork') kept.add('agent');
  const name = skillNameAt(file.path) ?? (typeof values.name === 'string' ? values.name : '');
  return { section, name, values, body, source, kept, file, supporting: [] };
}

/** Moves to `copies` the definitions whose text a policy cannot hold. */
export function setAsideUnfit(folder: Folder, definitions: Definition[], copies: FolderFile[]): Sorted {
  const fit = definitions.filter(({ file, supporting, values, source }) => {
    folder.notes.diagnostics.push(...source.losses);
    const isText = decodeText(file.bytes) !== undefined;
    if (isText && !isTooDeep(values)) return true;
    const cause = isText ? 'The frontmatter is nested too deep.' : 'This is not UTF-8 text.';
    folder.notes.diagnostics.push(copiedAsIs(file.path, source.locate([]), cause));
    copies.push(file, ...supporting);
    return false;
  });
  return { definitions: fit, copies };
}
