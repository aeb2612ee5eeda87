import { type PolicyPath, type Problem, problem } from '../diagnostics/types.ts';
import { decodeText, toBytes } from '../util/decode.ts';
import { toLf } from '../util/words.ts';
import type { PolicySource, Project } from './project.ts';
import type { Text } from './schema/parts.ts';
import type { Policy } from './schema/policy.ts';
import { type At, callersOf, handlersIn, hookGroupsOf } from './walk.ts';
import type { Locate } from './yaml/positions.ts';

interface Reference extends At<string> {
  kind: 'text' | 'script' | 'folder' | 'any';
}

function reference(kind: Reference['kind'], path: PolicyPath, value: string | undefined): Reference[] {
  return value === undefined ? [] : [{ kind, path, value }];
}

function textReferences(path: PolicyPath, text: Text | undefined): Reference[] {
  if (Array.isArray(text)) return text.flatMap((part, index) => textReferences([...path, index], part));
  return typeof text === 'object' ? reference('text', [...path, 'file'], text.file) : [];
}

function referencesOf(policy: Policy): Reference[] {
  return [
    ...callersOf(policy).flatMap(({ path, value }) => textReferences([...path, 'briefing'], value.briefing)),
    ...Object.entries(policy.agents).flatMap(([name, { prompt }]) =>
      textReferences(['agents', name, 'prompt'], prompt),
    ),
    ...Object.entries(policy.skills).flatMap(([name, { prompt, files }]) => [
      ...textReferences(['skills', name, 'prompt'], prompt),
      ...reference('folder', ['skills', name, 'files'], files),
    ]),
    ...Object.entries(policy.checks).flatMap(([name, { run }]) => reference('script', ['checks', name, 'run'], run)),
    ...hookGroupsOf(policy)
      .flatMap(handlersIn)
      .flatMap(({ path, value }) => reference('script', [...path, 'script'], value.script)),
    ...Object.entries(policy.files).flatMap(([destination, source]) =>
      reference('any', ['files', destination], source),
    ),
  ];
}

function load(project: Project, source: PolicySource, { kind, path, value }: Reference): Problem[] {
  const files = project.files.get(value) ?? source.read(value);
  if ('unreadable' in files) {
    const hint = value.includes('\\') ? 'Write paths with forward slashes.' : 'Paths are relative to the policy file.';
    return [problem('missing-file', path, `Cannot read "${value}": ${files.unreadable}.`, hint)];
  }
  project.files.set(value, files);
  const file = files.find((candidate) => candidate.path === '');
  if (kind === 'folder' && file !== undefined) {
    return [problem('missing-file', path, `"${value}" is a file.`, 'Name the folder that holds it.')];
  }
  if (kind === 'folder' || kind === 'any') return [];
  if (file === undefined) return [problem('missing-file', path, `"${value}" is a folder.`, 'Name a file in it.')];
  if (kind === 'script' || project.texts.has(value)) return [];
  const text = decodeText(file.bytes);
  if (text === undefined) return [problem('bad-encoding', path, `"${value}" is not UTF-8 text.`, 'Save it as UTF-8.')];
  const hasUtf8Mark = toBytes(file.bytes).toString('utf8', 0, 3) === '\ufeff';
  project.texts.set(value, { clean: toLf(text), verbatim: hasUtf8Mark ? `\ufeff${text}` : text });
  return [];
}

/** Reads every file that the policy names. */
export function readInputs(
  policy: Policy,
  source: PolicySource,
  locate: Locate,
): { project: Project; problems: Problem[] } {
  const fileName = source.file.replace(/^.*[\\/]/s, '');
  const project: Project = { policy, fileName, locate, files: new Map(), texts: new Map() };
  return { project, problems: referencesOf(policy).flatMap((item) => load(project, source, item)) };
}
