// Reads agent and skill files as Claude Code does, and reports those that it does not load.
import { isUtf8 } from 'node:buffer';
import { isDocument, whyAgentNotLoaded } from '../clients/claude/facts/agent-file.ts';
import {
  type Frontmatter,
  isAgentPath,
  readFrontmatter,
  repairYaml,
  skillNameAt,
  splitFrontmatter,
} from '../clients/claude/facts/frontmatter.ts';
import { type Diagnostic, diagnostic, type Position } from '../diagnostics/types.ts';
import { nativeAgentFields, nativeSkillFields } from '../policy/schema/definitions.ts';
import { parseYaml } from '../policy/yaml/parse.ts';
import { groupBy, type JsonObject } from '../util/data.ts';
import { decode, decodeText, decodeUtf8 } from '../util/decode.ts';
import { type Found, filesAt, leaveOut, readFound, type SourceFolder, skillFolderOf, warn } from './folder.ts';
import { isTooDeep, positionIn, sourceText, WHOLE_FILE } from './source-text.ts';
import type { FolderFile, SourceDefinition } from './types.ts';

interface ReadResult {
  definitions: SourceDefinition[];
  copies: FolderFile[];
}

const THEN_IMPORT = 'then import again or add it to the policy.';

export function copiedAsIs(path: string, position: Position, cause: string): Diagnostic {
  const message = `${cause} The policy copies this file unchanged, under "files".`;
  return diagnostic('copied-as-is', path, position, message, 'To give it capabilities, fix that and import again.');
}

function firstSyntaxError(text: string, yaml: string): Position {
  const { line } = positionIn(yaml, parseYaml(yaml).problems[0]?.range?.[0]);
  const offset = text.split('\n', line - 1).reduce((sum, before) => sum + before.length + 1, 0);
  return positionIn(text, offset, text.length);
}

/** Why Claude Code sees no frontmatter in a file that was meant to have some. Undefined for plain Markdown. */
function whyNoFrontmatter(file: FolderFile): { position: Position; cause: string } | undefined {
  const text = decodeUtf8(file.bytes);
  const parts = splitFrontmatter(text);
  if (parts !== undefined) {
    const space = /^[\w-]+:(?=\u00a0)|^ *(?=\u00a0)/m.exec(parts.yaml);
    if (space !== null) {
      const cause = 'this is a no-break space, which YAML does not read as a space';
      return { position: positionIn(text, space.index + space[0].length), cause };
    }
    const position = firstSyntaxError(text, repairYaml(parts.yaml));
    return { position, cause: 'its frontmatter is not a YAML mapping, even after a second try with quoted values' };
  }
  if (!isUtf8(file.bytes) && decode(file.bytes).startsWith('---')) {
    return { position: WHOLE_FILE, cause: 'it is UTF-16' };
  }
  if (/^---\r(?!\n)/.test(text)) return { position: WHOLE_FILE, cause: 'its lines end in CR alone' };
  const opening = /^---+[ \t\r]*\n\s*(name|description):/m.exec(text.slice(0, 500));
  if (opening === null || text.slice(0, opening.index).includes('```')) return undefined;
  const cause = 'its frontmatter must start on the first line with "---", and end with another "---"';
  return { position: positionIn(text, opening.index), cause };
}

function textDiagnostics(path: string, text: string, repaired: boolean): Diagnostic[] {
  const { yaml = '', body = '' } = splitFrontmatter(text) ?? {};
  const diagnostics: Diagnostic[] = [];
  if (repaired) {
    const message =
      'This is invalid YAML. Claude Code repairs it by quoting values, and the import read it the same way.';
    const hint = 'Nothing to do: generated files are valid. Other tools may refuse this one.';
    diagnostics.push(diagnostic('repaired-yaml', path, firstSyntaxError(text, yaml), message, hint));
  }
  const head = text.slice(0, text.length - body.length);
  if (!yaml.endsWith('\n') || (!head.endsWith('\n') && body.trim() !== '')) {
    const offset = head.lastIndexOf('---');
    const message =
      'Claude Code ends the frontmatter at this "---". All that follows, keys too, is part of the prompt.';
    const hint = 'The import did the same. Move what was meant as frontmatter from the prompt into the policy.';
    diagnostics.push(diagnostic('cut-by-dashes', path, positionIn(text, offset, offset + 3), message, hint));
  }
  return diagnostics;
}

/** Whether a key of the frontmatter can only go under `extra`. */
export function needsExtra(section: SourceDefinition['section'], values: JsonObject, key: string): boolean {
  if (section === 'agents') return key !== 'name' && !Object.hasOwn(nativeAgentFields, key);
  // In a policy, `agent` would imply the fork.
  return !Object.hasOwn(nativeSkillFields, key) || (key === 'agent' && values.context !== 'fork');
}

function definitionOf(
  section: SourceDefinition['section'],
  file: FolderFile,
  { values, body, repaired }: Frontmatter,
): SourceDefinition {
  const text = decodeUtf8(file.bytes);
  const yaml = splitFrontmatter(text)?.yaml;
  const source = sourceText(file.path, text, repaired ? repairYaml(yaml ?? '') : (yaml ?? ''));
  if (yaml !== undefined) source.losses.push(...textDiagnostics(file.path, text, repaired));
  const extraKeys = new Set(Object.keys(values).filter((key) => needsExtra(section, values, key)));
  const name = skillNameAt(file.path) ?? (typeof values.name === 'string' ? values.name : '');
  return { section, name, values, body, source, extraKeys, file, supporting: [] };
}

/** Moves to `copies` the definitions that a policy cannot express. */
function copyUnsupported(folder: SourceFolder, definitions: SourceDefinition[], copies: FolderFile[]): ReadResult {
  const supported: SourceDefinition[] = [];
  for (const definition of definitions) {
    const { file, supporting, values, source } = definition;
    folder.notes.diagnostics.push(...source.losses);
    const isText = decodeText(file.bytes) !== undefined;
    if (isText && !isTooDeep(values)) {
      supported.push(definition);
      continue;
    }
    const cause = isText ? 'The frontmatter is nested too deep.' : 'This is not UTF-8 text.';
    folder.notes.diagnostics.push(copiedAsIs(file.path, source.locate([]), cause));
    copies.push(file, ...supporting);
  }
  return { definitions: supported, copies };
}

const NOT_AN_AGENT = 'not an agent to Claude Code';

function readAgent(folder: SourceFolder, file: FolderFile): SourceDefinition[] {
  const refuse = (position: Position, cause: string): [] => {
    const message = `Claude Code does not load this agent, since ${cause}.`;
    warn(folder, 'not-loaded', file.path, position, message, `Fix that, ${THEN_IMPORT}`);
    return leaveOut(folder, file.path, NOT_AN_AGENT);
  };
  const frontmatter = readFrontmatter(decodeUtf8(file.bytes));
  const unread = frontmatter ? undefined : whyNoFrontmatter(file);
  if (unread !== undefined) return refuse(unread.position, unread.cause);
  const agent = frontmatter && definitionOf('agents', file, frontmatter);
  const refusal = whyAgentNotLoaded(frontmatter?.values);
  if (refusal === undefined) return agent ? [agent] : [];
  if (isDocument(file.path, frontmatter?.values)) return leaveOut(folder, file.path, NOT_AN_AGENT);
  return refuse(agent?.source.locate([refusal.key]) ?? WHOLE_FILE, refusal.cause);
}

export function readAgents(folder: SourceFolder): ReadResult {
  const found = filesAt(folder, 'agents');
  for (const { path } of found) if (!isAgentPath(path)) leaveOut(folder, path, NOT_AN_AGENT);
  const markdown = found.filter(({ path }) => isAgentPath(path));
  const agents = readFound(folder, markdown).flatMap((file) => readAgent(folder, file));
  // Of several files with one name, Claude Code keeps the last in the order of their paths.
  const winners = new Map(agents.map((agent) => [agent.name, agent]));
  const shadowed = agents.filter((agent) => winners.get(agent.name) !== agent);
  for (const { name, source } of shadowed) {
    const message = `Claude Code does not load this agent: ${winners.get(name)?.file.path} has the same name.`;
    const hint = 'The policy copies it unchanged, under "files". Remove it, or rename it.';
    warn(folder, 'not-loaded', source.path, source.locate(['name']), message, hint);
  }
  const loaded = agents.filter((agent) => winners.get(agent.name) === agent);
  const copies = shadowed.map(({ file }) => file);
  return copyUnsupported(folder, loaded, copies);
}

function reportMisplacedSkills(folder: SourceFolder, files: Found[]): void {
  const hint = `Move it to skills/<name>/SKILL.md, ${THEN_IMPORT}`;
  // One that a link brings to the top is loaded from there.
  for (const file of files.filter((one) => /\/skill\.md$/i.test(one.path) && !folder.taken.has(one.real))) {
    const message = 'Claude Code finds a skill only at skills/<name>/SKILL.md, so it does not load this one.';
    warn(folder, 'not-loaded', file.path, WHOLE_FILE, message, hint);
  }
}

/** Claude Code loads a skill without frontmatter too. One whose frontmatter it cannot read is copied as it is. */
function readSkill(folder: SourceFolder, file: FolderFile): SourceDefinition | undefined {
  const frontmatter = readFrontmatter(decodeUtf8(file.bytes));
  const unread = frontmatter ? undefined : whyNoFrontmatter(file);
  if (unread === undefined) {
    return definitionOf('skills', file, frontmatter ?? { values: {}, body: decodeUtf8(file.bytes), repaired: false });
  }
  const message = `Claude Code ignores every key of this skill and runs it inline, since ${unread.cause}.`;
  const hint = 'The policy copies it unchanged, under "files". Fix it, and import again.';
  warn(folder, 'not-loaded', file.path, unread.position, message, hint);
  return undefined;
}

/** A plugin's other files under `skills` are copied later, as libraries. */
export function readSkills(folder: SourceFolder, isPlugin: boolean): ReadResult {
  const found = filesAt(folder, 'skills');
  const isMain = ({ path }: Found): boolean => skillNameAt(path) !== undefined;
  const mains = readFound(folder, found.filter(isMain));
  const skillFolders = new Set(mains.map(({ path }) => skillFolderOf(path)));
  const isSupporting = (one: Found): boolean => !isMain(one) && skillFolders.has(skillFolderOf(one.path));
  const supportingFiles = groupBy(readFound(folder, found.filter(isSupporting)), ({ path }) => skillFolderOf(path));
  for (const [path, files] of groupBy(found, (one) => skillFolderOf(one.path))) {
    if (!files.some(isMain)) {
      if (!isPlugin) leaveOut(folder, files[0]?.path === path ? path : `${path}/`, 'not a skill to Claude Code');
      reportMisplacedSkills(folder, files);
    } else if (!skillFolders.has(path) && files.length > 1) leaveOut(folder, `${path}/`, 'its SKILL.md was left out');
  }
  const skills: SourceDefinition[] = [];
  const unreadable: FolderFile[][] = [];
  for (const file of mains) {
    const supporting = supportingFiles.get(skillFolderOf(file.path)) ?? [];
    const skill = readSkill(folder, file);
    if (skill === undefined) unreadable.push([file, ...supporting]);
    else skills.push({ ...skill, supporting });
  }
  return copyUnsupported(folder, skills, unreadable.flat());
}
