import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { handlersIn } from '../clients/claude/facts/hooks.ts';
import { type FilePosition, type PolicyPath, type Problem, problem } from '../diagnostics/types.ts';
import { getAt } from '../util/data.ts';
import { decodeText, toBytes } from '../util/decode.ts';
import { toLf } from '../util/words.ts';
import { type ChainFile, readChain } from './extends/chain.ts';
import { conflictProblem, type Merged, mergeChain, partAt } from './extends/merge.ts';
import { withBaseSuggestion } from './extends/misspelt-entry.ts';
import type { Origin, PolicySource, Project } from './project.ts';
import type { Text } from './schema/parts.ts';
import type { Policy } from './schema/policy.ts';
import { readLock } from './servers-lock.ts';
import { validate } from './validate.ts';
import { type At, callersOf } from './walk.ts';

/** A path to a file or folder that the policy names. */
interface Reference extends At<string> {
  kind: 'text' | 'script' | 'folder' | 'any';
}

function referencesOf(policy: Policy): Reference[] {
  const references: Reference[] = [];
  function add(kind: Reference['kind'], path: PolicyPath, value: string | undefined): void {
    if (value !== undefined) references.push({ kind, path, value });
  }
  function addText(path: PolicyPath, text: Text | undefined): void {
    if (Array.isArray(text)) for (const [index, part] of text.entries()) addText([...path, index], part);
    else if (typeof text === 'object') add('text', [...path, 'file'], text.file);
  }
  function addHookScripts(owner: PolicyPath, hooks: unknown): void {
    for (const { path, handler } of handlersIn(hooks)) {
      if (typeof handler.script === 'string') add('script', [...owner, 'hooks', ...path, 'script'], handler.script);
    }
  }
  for (const { path, value } of callersOf(policy)) addText([...path, 'briefing'], value.briefing);
  for (const [name, { prompt }] of Object.entries(policy.agents)) addText(['agents', name, 'prompt'], prompt);
  for (const [name, { prompt, files }] of Object.entries(policy.skills)) {
    addText(['skills', name, 'prompt'], prompt);
    add('folder', ['skills', name, 'files'], files);
  }
  for (const [name, { run }] of Object.entries(policy.checks)) add('script', ['checks', name, 'run'], run);
  addHookScripts([], policy.hooks);
  for (const section of ['agents', 'skills'] as const) {
    for (const [name, { hooks }] of Object.entries(policy[section])) addHookScripts([section, name], hooks);
  }
  for (const [destination, source] of Object.entries(policy.files)) add('any', ['files', destination], source);
  return references;
}

/** A path that a file gives, as seen from the policy's own folder. */
function fromRoot({ file }: ChainFile, path: string): string {
  if (file.kind === 'root' || posix.isAbsolute(path)) return path;
  return posix.join(posix.dirname(file.path ?? ''), path);
}

/** Rewrites the paths that bases give. Two bases that spell a path alike disagree if it leads to different files. */
function rebasePaths(policy: Policy, merged: Merged): Problem[] {
  const problems: Problem[] = [];
  for (const { path, value } of referencesOf(policy)) {
    const { from, alsoFrom = [] } = partAt(merged, path);
    const rebased = fromRoot(from, value);
    Reflect.set(Object(getAt(policy, path.slice(0, -1))), String(path.at(-1)), rebased);
    const rival = alsoFrom.find((other) => fromRoot(other, value) !== rebased);
    if (rival !== undefined) problems.push(conflictProblem(path, rival, from));
  }
  return problems;
}

/** Adds the file or folder to `project`. */
function readReference(project: Project, source: PolicySource, { kind, path, value }: Reference): Problem[] {
  const files = project.files.get(value) ?? source.read(value);
  if ('unreadable' in files) {
    const hint = value.includes('\\') ? 'Write paths with forward slashes.' : 'Paths are relative to the policy file.';
    return [problem('missing-file', path, `Cannot read "${value}": ${files.unreadable}.`, hint)];
  }
  project.files.set(value, files);
  const file = files.find((candidate) => candidate.path === '');
  if (kind === 'folder' && file !== undefined) {
    return [problem('missing-file', path, `"${value}" is a file.`, 'Name the folder that contains it.')];
  }
  if (kind === 'folder' || kind === 'any') return [];
  if (file === undefined) return [problem('missing-file', path, `"${value}" is a folder.`, 'Name a file in it.')];
  if (kind === 'script' || project.texts.has(value)) return [];
  const text = decodeText(file.bytes);
  if (text === undefined) return [problem('bad-encoding', path, `"${value}" is not UTF-8 text.`, 'Save it as UTF-8.')];
  // Output is UTF-8, so only a UTF-8 file can keep its byte-order mark.
  project.texts.set(value, { clean: toLf(text), verbatim: isUtf8(file.bytes) ? toBytes(file.bytes).toString() : text });
  return [];
}

export interface Loaded {
  /** Absent if the text, or that of a base, cannot be read as a policy at all. */
  project?: Project;
  problems: Problem[];
  /** The invalid parts of the policy, which `project` lacks. */
  dropped: PolicyPath[];
  positionOf(problem: Problem): FilePosition;
}

/** Parses a policy, merges it with its bases, validates it, and reads every file that it names. */
export function loadPolicy(source: PolicySource): Loaded {
  const fileName = source.file.replace(/^.*[\\/]/s, '');
  const chain = readChain(source, fileName);
  if (!chain.isComplete) {
    return { problems: chain.problems, dropped: [], positionOf: ({ position }) => position ?? chain.root.locate([]) };
  }

  const { merged, problems: conflicts } = mergeChain(chain);
  function originOf(mergedPath: PolicyPath): Origin {
    const { from, path } = partAt(merged, mergedPath);
    return { file: from.file, path, value: getAt(from.data, path) };
  }
  function locate(mergedPath: PolicyPath, atKey?: boolean): FilePosition {
    const { from, path } = partAt(merged, mergedPath);
    return from.locate(path, atKey);
  }
  const positionOf = ({ position, path, atKey }: Problem): FilePosition => position ?? locate(path, atKey);
  const { policy, problems: shapeProblems, dropped } = validate(merged.value);
  const problems = [
    ...chain.problems,
    ...conflicts,
    ...shapeProblems.map((found) => withBaseSuggestion(merged, found)),
  ];
  if (policy === undefined) return { problems, dropped: [], positionOf };

  const pathConflicts = chain.files.length > 1 ? rebasePaths(policy, merged) : [];
  const project: Project = { policy, fileName, originOf, locate, files: new Map(), texts: new Map() };
  const fileProblems = referencesOf(policy).flatMap((reference) => readReference(project, source, reference));
  const lock = readLock(source);
  if (lock instanceof Map) project.lock = lock;
  else fileProblems.push(lock);
  return { project, problems: [...problems, ...pathConflicts, ...fileProblems], dropped, positionOf };
}
