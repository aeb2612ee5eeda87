// Edits to the body of an agent or a skill, which is its prompt and then any generated sections.
import { diffArrays } from 'diff';
import type { Compiled } from '../compile.ts';
import type { PolicyPath } from '../diagnostics/types.ts';
import { BODY } from '../install/meaning.ts';
import type { Definition } from '../model/definitions.ts';
import { textOf } from '../policy/project.ts';
import type { Text } from '../policy/schema/parts.ts';
import { getOwn } from '../util/data.ts';
import { toLf } from '../util/words.ts';
import { type Change, generated, type Outcome, type Refusal, unsupported } from './change.ts';
import type { Output } from './output.ts';
import { sectionKinds } from './sections.ts';

interface Part {
  path: PolicyPath;
  given: Exclude<Text, unknown[]>;
  text: string;
}

const BLANK_START = /^\s*\n/;

/** Without the blank lines around it, such as the one that a formatter puts below the frontmatter. */
function linesOf(text: string): string[] {
  return text.trim() === '' ? [] : text.replace(BLANK_START, '').trimEnd().split('\n');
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
  if (parts.length === 1) return [linesOf(prompt)];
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

function partsOfPrompt({ project }: Compiled, { kind, name, path }: Definition): Part[] {
  const { agents, skills } = project.policy;
  const given = kind === 'agent' ? getOwn(agents, name)?.prompt : getOwn(skills, name)?.prompt;
  return [given ?? []].flat().map((part, index) => ({
    path: Array.isArray(given) ? [...path, 'prompt', index] : [...path, 'prompt'],
    given: part,
    text: toLf(textOf(project, part)),
  }));
}

/** The parts that change, by their indexes, with their new text. Each keeps the blank lines around it. */
function editedParts(parts: readonly Part[], prompt: string): Map<number, Part> {
  const lines = linesByPart(parts, prompt);
  const edited = new Map<number, Part>();
  for (const [index, part] of parts.entries()) {
    const body = linesOf(lines[index]?.join('\n') ?? '').join('\n');
    if (body.trim() === part.text.trim()) continue;
    const content = part.text.trimEnd();
    const start = BLANK_START.exec(content)?.[0] ?? '';
    edited.set(index, { ...part, text: start + body + part.text.slice(content.length) });
  }
  return edited;
}

function promptChange(compiled: Compiled, definition: Definition, prompt: string): Change {
  const empty: Part = { path: [...definition.path, 'prompt'], given: '', text: '\n' };
  const parts = partsOfPrompt(compiled, definition);
  const edited = editedParts(parts.length > 0 ? parts : [empty], prompt);
  const textsIn = (output: Output): string[] => partsOfPrompt(output.compiled, definition).map(({ text }) => text);
  return {
    path: definition.file,
    summary: 'the prompt',
    part: BODY,
    keys: [...edited.values()].flatMap(({ path, given, text }) =>
      typeof given === 'string' ? [{ kind: 'set', path, value: text }] : [],
    ),
    files: [...edited.values()].flatMap(({ given, text }) =>
      typeof given === 'string' ? [] : [{ kind: 'text', file: given.file, text }],
    ),
    isCarried(output): boolean {
      const texts = textsIn(output);
      return [...edited].every(([index, { text }]) => isSameText(texts[index] ?? '', text));
    },
    hasOtherEdit: (output) => !isSameText(textsIn(output).join('\n'), prompt),
  };
}

/** Where the last copy of `lines` starts that has lines of its own, or -1. */
function lastLinesAt(text: string, lines: string): number {
  return `\n${text}\n`.lastIndexOf(`\n${lines}\n`);
}

function hasMore(text: string, old: string, piece: string): boolean {
  return text.split(piece).length > old.split(piece).length;
}

/** `applied` and `found` are whole bodies, and the first starts with the policy's prompt. */
export function promptOutcomes(compiled: Compiled, definition: Definition, applied: string, found: string): Outcome[] {
  const { file } = definition;
  const old = toLf(definition.prompt).trim();
  const sections = toLf(applied)
    .trim()
    .slice(old.length)
    .trim()
    .split(/^(?=## )/m);
  const kinds = sectionKinds();
  const refusals: Refusal[] = [];
  // People add to the end of the file, which is below the sections.
  const below: string[] = [];
  let above = toLf(found).trimEnd();
  for (const section of sections
    .map((text) => text.trim())
    .filter((text) => text !== '')
    .reverse()) {
    const start = lastLinesAt(above, section);
    if (start !== -1) {
      below.unshift(above.slice(start + section.length));
      above = above.slice(0, start);
      continue;
    }
    const [heading = ''] = section.split('\n', 1);
    const origins = kinds.find((kind) => kind.heading === heading)?.origins(compiled, definition) ?? [];
    refusals.unshift(generated(compiled, file, `The section "${heading}"`, origins));
    // The prompt may have a heading of the same name.
    if (!hasMore(`\n${above}\n`, `\n${old}\n`, `\n${heading}\n`)) {
      const advice = `Without the line "${heading}", the prompt cannot be told from generated text. Put it back, and pull again.`;
      return [...refusals, unsupported(file, advice)];
    }
    above = above.slice(0, lastLinesAt(above, heading));
  }

  const pieces = [above, ...below].map((text) => linesOf(text).join('\n'));
  const prompt = pieces.filter((text) => text !== '').join('\n\n');
  const copied = kinds.find(({ firstLine }) => hasMore(prompt, old, firstLine));
  if (copied !== undefined) {
    const message = `The prompt has a copy of the generated section "${copied.heading}". Remove it, and pull again.`;
    return [...refusals, { path: file, reason: 'generated', message }];
  }
  return prompt.trim() === old ? refusals : [promptChange(compiled, definition, prompt), ...refusals];
}
