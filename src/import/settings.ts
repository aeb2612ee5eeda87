import { type ParseError, parseTree, visit } from 'jsonc-parser';
import { fatalSettingsProblems, SETTINGS } from '../clients/claude/facts/settings.ts';
import { isObject, parseJson } from '../util/data.ts';
import { decodeUtf8 } from '../util/decode.ts';
import { filesAt, leaveOut, PRIVATE, readFound, type SourceFolder, warn } from './folder.ts';
import { isTooDeep, positionIn, secretDiagnostics, sourceText, withLf } from './source-text.ts';
import type { SourceSettings } from './types.ts';

const DROPPED = 'Claude Code drops all of settings.json, hooks and deny rules included';

/** The same text and positions without the values of `env`, so that no excerpt can show one. */
function withoutEnv(text: string): string {
  let blanked = text;
  for (const { children: [key, value] = [] } of parseTree(text)?.children ?? []) {
    if (key?.value !== 'env' || value === undefined) continue;
    const end = value.offset + value.length;
    blanked = `${blanked.slice(0, value.offset)}0${text.slice(value.offset + 1, end).replace(/./g, ' ')}${blanked.slice(end)}`;
  }
  return blanked;
}

function firstErrorOffset(text: string): number {
  const errors: Pick<ParseError, 'offset'>[] = [];
  try {
    visit(text, { onError: (_code, offset) => errors.push({ offset }) }, { disallowComments: true });
  } catch {
    // Brackets that never close overflow the stack.
  }
  return errors[0]?.offset ?? 0;
}

function reportInvalid(folder: SourceFolder, text: string): undefined {
  const position = positionIn(text, firstErrorOffset(text));
  // In a broken file any line may belong to `env`.
  const sourceLine = position.sourceLine.replace(/[\p{L}\p{N}]/gu, '*');
  const message = `${DROPPED}, since it is not one JSON object in UTF-8.`;
  const hint = 'Look for a comment or a trailing comma. Fix it and import again: "bylaw apply" stops at it too.';
  warn(folder, 'not-loaded', SETTINGS, { ...position, sourceLine }, message, hint);
  leaveOut(folder, SETTINGS, 'not valid JSON');
  return undefined;
}

/** All of settings.json but `env`. */
export function readSettings(folder: SourceFolder): SourceSettings | undefined {
  const found = filesAt(folder, SETTINGS);
  for (const { path } of found) if (path !== SETTINGS) leaveOut(folder, path, 'not read');
  const [file] = readFound(
    folder,
    found.filter(({ path }) => path === SETTINGS),
  );
  if (file === undefined) return undefined;
  const text = withLf(decodeUtf8(file.bytes));
  if (text.trim() === '') return undefined;
  const parsed = parseJson(text);
  if (!isObject(parsed)) return reportInvalid(folder, text);
  if (isTooDeep(parsed)) {
    leaveOut(folder, SETTINGS, 'nested too deep');
    return undefined;
  }

  const { env, ...values } = parsed;
  const shown = withoutEnv(text);
  const source = sourceText(SETTINGS, shown, shown);
  folder.notes.diagnostics.push(...source.losses, ...secretDiagnostics(SETTINGS, shown));
  if (env !== undefined) leaveOut(folder, '"env" in settings.json', PRIVATE);
  const [envProblem] = fatalSettingsProblems({ env });
  if (envProblem !== undefined) {
    const message = `${DROPPED}: ${envProblem.message}.`;
    warn(folder, 'not-loaded', SETTINGS, source.locate(['env'], true), message, 'Correct it.');
  }
  return { source, values, extraKeys: new Set(), validGroups: new Map() };
}
