// Edits to the body of an agent or a skill, which is its prompt and then any generated sections.
import { diffArrays } from 'diff';
import type { Compiled } from '../compile.ts';
import type { PolicyPath } from '../diagnostics/types.ts';
import { BODY } from '../install/meaning.ts';
import type { Definition } from '../model/definitions.ts';
import { textOf } from '../policy/project.ts';
import type { Text } from '../policy/schema/parts.ts';
import { toLf } from '../util/words.ts';
import { type Change, generated, type Outcome, unsupported } from './change.ts';

interface Part {
  path: PolicyPath;
  given: Exclude<Text, unknown[]>;
  text: string;
}

function linesOf(text: string): string[] {
  return text.trim() === '' ? [] : text.trimEnd().split('\n');
}

/** Blank lines differ where parts are joined. */
function isSameText(left: string, right: string): boolean {
  const filled = (text: string): string =>
    toLf(text)
      .trim()
      .replace(/\n\s*\n/g, '\n');
  return filled(left) === filled(right);
}

/** Gives each line to the part that had the line which it keeps or replaces, or else to that of the line above. */
function linesByPart(parts: readonly Part[], prompt: string): string[][] {
  const old = parts.flatMap(({ text }, part) => {
    const lines = linesOf(text).map((line) => ({ line, part }));
    return part === 0 || lines.length === 0 ? lines : [{ line: '', part }, ...lines];
  });
  const result = parts.map((): string[] => []);
  let index = 0;
  let replaced: typeof old = [];
  let part = 0;
  for (const { added, removed, count, value } of diffArrays(
    old.map(({ line }) => line),
    linesOf(prompt),
  )) {
    const owners = added ? replaced : old.slice(index, index + count);
    if (!added) index += count;
    replaced = removed ? owners : [];
    for (const [at, line] of removed ? [] : value.entries()) {
      part = owners[at]?.part ?? part;
      result[part]?.push(line);
    }
  }
  return result;
}

function editsFor(
  compiled: Compiled,
  { path }: Definition,
  given: Text,
  prompt: string,
): Pick<Change, 'keys' | 'files'> {
  const parts = [given].flat().map(
    (part, index): Part => ({
      path: Array.isArray(given) ? [...path, 'prompt', index] : [...path, 'prompt'],
      given: part,
      text: toLf(textOf(compiled.project, part)),
    }),
  );
  const edits: Required<Pick<Change, 'keys' | 'files'>> = { keys: [], files: [] };
  const lines = linesByPart(parts, prompt);
  for (const [index, part] of parts.entries()) {
    const joined = lines[index]?.join('\n').trimEnd() ?? '';
    const body = index === 0 ? joined : joined.replace(/^\n/, '');
    if (body.trim() === part.text.trim()) continue;
    const text = body + part.text.slice(part.text.trimEnd().length);
    if (typeof part.given === 'string') edits.keys.push({ kind: 'set', path: part.path, value: text });
    else edits.files.push({ kind: 'text', file: part.given.file, text });
  }
  return edits;
}

function promptChange(compiled: Compiled, definition: Definition, given: Text | undefined, prompt: string): Change {
  const { file, path } = definition;
  const isEmpty = [given ?? []].flat().length === 0;
  return {
    path: file,
    summary: 'the prompt',
    part: BODY,
    ...(isEmpty || given === undefined
      ? { keys: [{ kind: 'set', path: [...path, 'prompt'], value: `${prompt.trim()}\n` }] }
      : editsFor(compiled, definition, given, prompt)),
    isCarried: ({ definitions }) => definitions.some((next) => next.file === file && isSameText(next.prompt, prompt)),
  };
}

/** `wanted` and `found` are whole bodies. */
export function promptOutcomes(
  compiled: Compiled,
  definition: Definition,
  given: Text | undefined,
  wanted: string,
  found: string,
): Outcome[] {
  const old = toLf(definition.prompt);
  const sections = toLf(wanted).slice(old.trimEnd().length).trim();
  const body = toLf(found);
  const pull = (prompt: string): Change[] =>
    prompt.trim() === old.trim() ? [] : [promptChange(compiled, definition, given, prompt)];
  if (sections === '') return pull(body);

  const start = body.lastIndexOf(sections);
  if (start !== -1) {
    // People add to the end of the file, which is after the sections.
    const below = body.slice(start + sections.length).replace(/^[^\S\n]*\n/, '');
    const isOwnLine = /^[^\S\n]*(\n|$)/.test(body.slice(start + sections.length));
    if (isOwnLine) return pull(`${body.slice(0, start).trimEnd()}\n\n${below.replace(/^\n+/, '')}`);
  }
  const [heading = ''] = sections.split('\n', 1);
  const refusal = generated(
    compiled,
    definition.file,
    `The text from "${heading}" on`,
    compiled.project.policy.forge === undefined ? [] : [['forge']],
  );
  const headingStart = `\n${body}\n`.lastIndexOf(`\n${heading}\n`);
  if (headingStart !== -1) return [...pull(body.slice(0, headingStart)), refusal];
  const advice = `Without the line "${heading}", the prompt cannot be told from generated text. Put it back, and pull again.`;
  return [refusal, unsupported(definition.file, advice)];
}
