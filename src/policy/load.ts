import { isUtf8 } from 'node:buffer';
import { handlersIn } from '../clients/claude/facts/hooks.ts';
import { type PolicyPath, type Position, type Problem, problem } from '../diagnostics/types.ts';
import { decode, decodeText, toBytes } from '../util/decode.ts';
import { toLf } from '../util/words.ts';
import { MAX_POLICY_BYTES, type PolicySource, type Project } from './project.ts';
import type { Text } from './schema/parts.ts';
import type { Policy } from './schema/policy.ts';
import { readLock } from './servers-lock.ts';
import { validate } from './validate.ts';
import { type At, callersOf } from './walk.ts';
import { parseYaml } from './yaml/parse.ts';
import { locator, positionsIn } from './yaml/positions.ts';
import { toData } from './yaml/to-data.ts';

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
  /** Absent if the text cannot be read as a policy at all. */
  project?: Project;
  problems: Problem[];
  /** The invalid parts of the policy, which `project` lacks. */
  dropped: PolicyPath[];
  positionOf(problem: Problem): Position;
}

function unreadable(text: string, problems: Problem[]): Loaded {
  const positionAt = positionsIn(text);
  return { problems, dropped: [], positionOf: ({ range = [0] }) => positionAt(...range) };
}

/** Parses and validates a policy, and reads every file that it names. */
export function loadPolicy(source: PolicySource): Loaded {
  if (source.bytes.length > MAX_POLICY_BYTES) {
    const hint = 'Move prompts into files of their own, with "prompt: {file: path}".';
    return unreadable('', [problem('too-large', [], 'The policy is over 10 MB.', hint)]);
  }
  const decoded = decodeText(source.bytes);
  const text = toLf(decoded ?? decode(source.bytes));
  if (decoded === undefined) {
    const found = problem('bad-encoding', [], 'The policy is not UTF-8 text.', 'Save it as UTF-8.');
    return unreadable(text, [{ ...found, range: [Math.max(0, text.search(/[\0\ufffd]/))] }]);
  }

  const { document, problems: syntaxProblems } = parseYaml(text);
  if (document === undefined) return unreadable(text, syntaxProblems);
  const { data, targets, problems: yamlProblems } = toData(document.contents, text);
  if (data === undefined) return unreadable(text, yamlProblems);

  const positionAt = positionsIn(text);
  const locate = locator(document.contents, targets, positionAt);
  const positionOf = ({ range, path, atKey }: Problem): Position =>
    range ? positionAt(...range) : locate(path, atKey);
  const { policy, problems, dropped } = validate(data);
  if (policy === undefined) return { problems: [...yamlProblems, ...problems], dropped: [], positionOf };

  const fileName = source.file.replace(/^.*[\\/]/s, '');
  const project: Project = { policy, fileName, locate, files: new Map(), texts: new Map() };
  const fileProblems = referencesOf(policy).flatMap((reference) => readReference(project, source, reference));
  const lock = readLock(source);
  if (lock instanceof Map) project.lock = lock;
  else fileProblems.push(lock);
  return { project, problems: [...yamlProblems, ...problems, ...fileProblems], dropped, positionOf };
}
