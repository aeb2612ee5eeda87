// Sorts the files under agents/ and skills/ as Claude Code 2.1.358 does.
import { isUtf8 } from 'node:buffer';
import { isAgentPath, skillNameAt } from '../clients/claude/folder.ts';
import { readFrontmatter, repairYaml, splitFrontmatter } from '../clients/claude/frontmatter.ts';
import type { Diagnostic, Position } from '../diagnostics/types.ts';
import { nativeAgentFields, nativeSkillFields } from '../policy/schema/definitions.ts';
import { parseYaml } from '../policy/yaml/parse.ts';
import { decodeText, toBytes } from '../text/decode.ts';
import { type Folder, type Found, filesAt, leaveOut, readFound } from './folder.ts';
import { finding, isTooDeep, positionIn, sourceText } from './source-text.ts';
import type { Definition, FolderFile } from './types.ts';

export interface Sorted {
  definitions: Definition[];
  copies: FolderFile[];
}

const NOT_AN_AGENT = 'not an agent to the client';
const THEN_IMPORT = 'then import again or add it to the policy.';

export function copiedAsIs(path: string, position: Position, cause: string): Diagnostic {
  const message = `${cause} The policy copies this file unchanged, under "files".`;
  return finding('copied-as-is', path, position, message, 'To give it capabilities, mend that and import again.');
}

function firstSyntaxFault(text: string, yaml: string): Position {
  const { line } = positionIn(yaml, parseYaml(yaml).problems[0]?.offset);
  const offset = text.split('\n', line - 1).reduce((sum, before) => sum + before.length + 1, 0);
  return positionIn(text, offset, text.length);
}

/** Why the client sees no frontmatter in a file that was meant to have some. Undefined for plain Markdown. */
function frontmatterFault({ bytes }: FolderFile): { position: Position; cause: string } | undefined {
  const text = toBytes(bytes).toString();
  const parts = splitFrontmatter(text);
  if (parts !== undefined) {
    const position = firstSyntaxFault(text, repairYaml(parts.yaml));
    return { position, cause: 'its frontmatter is not a YAML mapping, even after the client has tried to mend it' };
  }
  if (!isUtf8(bytes) && decodeText(bytes)?.startsWith('---'))
    return { position: positionIn(''), cause: 'it is UTF-16' };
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

function parseDefinition(section: Definition['section'], file: FolderFile): Definition | undefined {
  const text = toBytes(file.bytes).toString();
  const frontmatter = readFrontmatter(text);
  if (frontmatter === undefined) return undefined;
  const { body, repaired } = frontmatter;
  const yaml = splitFrontmatter(text)?.yaml ?? '';
  const source = sourceText(file.path, text, repaired ? repairYaml(yaml) : yaml);
  source.losses.push(...textFindings(file.path, text, repaired));
  const { values } = frontmatter;
  const native = section === 'agents' ? { name: true, ...nativeAgentFields } : nativeSkillFields;
  const kept = new Set(Object.keys(values).filter((key) => !Object.hasOwn(native, key)));
  // In a policy, `agent` would imply the fork.
  if (section === 'skills' && 'agent' in values && values.context !== 'fork') kept.add('agent');
  const name = skillNameAt(file.path) ?? (typeof values.name === 'string' ? values.name : '');
  return { section, name, values, body, source, kept, file, supporting: [] };
}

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
  const agent = parseDefinition('agents', file);
  if (agent === undefined) {
    const fault = frontmatterFault(file);
    return fault ? refuse(fault.position, fault.cause) : leaveOut(folder, file.path, NOT_AN_AGENT);
  }
  const [key, cause] = agentFault(agent) ?? [];
  if (key === undefined || cause === undefined) return [agent];
  const isDocument = !('name' in agent.values || 'description' in agent.values);
  return isDocument ? leaveOut(folder, file.path, NOT_AN_AGENT) : refuse(agent.source.locate([key]), cause);
}

/** The client loads one file once, however many links lead to it. */
function firstPaths(folder: Folder): (found: Found) => boolean {
  const first = new Map<string, string>();
  return ({ path, real }) => {
    const earlier = first.get(real);
    if (earlier === undefined) first.set(real, path);
    else leaveOut(folder, path, `the same file as ${earlier}`);
    return earlier === undefined;
  };
}

/** Moves to `copies` the definitions whose text a policy cannot hold. */
function settle(folder: Folder, definitions: Definition[], copies: FolderFile[]): Sorted {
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

export function readAgents(folder: Folder): Sorted {
  const isFirst = firstPaths(folder);
  const agents = filesAt(folder, 'agents').flatMap((found) => {
    if (!isAgentPath(found.path)) return leaveOut(folder, found.path, NOT_AN_AGENT);
    return isFirst(found) ? readFound(folder, found).flatMap((file) => readAgent(folder, file)) : [];
  });
  // Of several files with one name, the client keeps the last in the order of their paths.
  const winners = new Map(agents.map((agent) => [agent.name, agent]));
  const shadowed = agents.filter((agent) => winners.get(agent.name) !== agent);
  for (const { name, source } of shadowed) {
    const message = `The client does not load this agent: ${winners.get(name)?.file.path} has the same name.`;
    const hint = 'The policy copies it unchanged, under "files". Remove it, or rename it.';
    folder.notes.diagnostics.push(finding('not-loaded', source.path, source.locate(['name']), message, hint));
  }
  const loaded = agents.filter((agent) => winners.get(agent.name) === agent);
  return settle(
    folder,
    loaded,
    shadowed.map(({ file }) => file),
  );
}

function leaveNonSkill(folder: Folder, path: string, files: Found[]): void {
  leaveOut(folder, files[0]?.path === path ? path : `${path}/`, 'not a skill to the client');
  const hint = `Move it to skills/<name>/SKILL.md, ${THEN_IMPORT}`;
  for (const file of files.filter((candidate) => /\/skill\.md$/i.test(candidate.path))) {
    const message = 'The client finds a skill only at skills/<name>/SKILL.md, so it does not load this one.';
    folder.notes.diagnostics.push(finding('not-loaded', file.path, positionIn(''), message, hint));
  }
}

function noteBareSkill(folder: Folder, file: FolderFile): void {
  const fault = frontmatterFault(file);
  if (fault === undefined) {
    folder.notes.diagnostics.push(copiedAsIs(file.path, positionIn(''), 'This skill has no frontmatter.'));
    return;
  }
  const message = `The client ignores every key of this skill and runs it inline, since ${fault.cause}.`;
  const hint = 'The policy copies it unchanged, under "files". Mend it, and import again.';
  folder.notes.diagnostics.push(finding('not-loaded', file.path, fault.position, message, hint));
}

export function readSkills(folder: Folder): Sorted {
  const byFolder = new Map<string, Found[]>();
  for (const found of filesAt(folder, 'skills')) {
    const path = found.path.split('/', 2).join('/');
    if (!byFolder.get(path)?.push(found)) byFolder.set(path, [found]);
  }
  const isFirst = firstPaths(folder);
  const skills: Definition[] = [];
  const bare: FolderFile[][] = [];
  for (const [path, files] of byFolder) {
    const main = files.find((found) => skillNameAt(found.path) !== undefined);
    if (main === undefined) leaveNonSkill(folder, path, files);
    for (const file of main && isFirst(main) ? readFound(folder, main) : []) {
      const supporting = files.filter((found) => found !== main).flatMap((found) => readFound(folder, found));
      const skill = parseDefinition('skills', file);
      if (skill === undefined) noteBareSkill(folder, file);
      if (skill === undefined) bare.push([file, ...supporting]);
      else skills.push({ ...skill, supporting });
    }
  }
  return settle(folder, skills, bare.flat());
}
