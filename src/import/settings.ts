import { type ParseError, parseTree, visit } from 'jsonc-parser';
import { findSettingsProblems } from '../clients/claude/facts/settings.ts';
import { isObject } from '../util/data.ts';
import { toBytes } from '../util/decode.ts';
import { type Folder, filesAt, leaveOut, readFound } from './folder.ts';
import { PRIVATE } from './places.ts';
import { secretFindings } from './secrets.ts';
import { asShown, finding, isTooDeep, positionIn, sourceText } from './source-text.ts';
import type { Settings } from './types.ts';

const PATH = 'settings.json';
const DROPPED = 'The client drops all of settings.json, hooks and deny rules included';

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

function firstFaultOffset(text: string): number {
  const errors: Pick<ParseError, 'offset'>[] = [];
  try {
    visit(text, { onError: (_code, offset) => errors.push({ offset }) }, { disallowComments: true });
  } catch {
    // Brackets that never close overflow the stack.
  }
  return errors[0]?.offset ?? 0;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function refuse(folder: Folder, text: string): undefined {
  const position = positionIn(text, firstFaultOffset(text));
  // In a broken file there is no telling which line belongs to `env`.
  const sourceLine = position.sourceLine.replace(/[\p{L}\p{N}]/gu, '*');
  const message = `${DROPPED}, since it is not one JSON object in UTF-8.`;
  const hint = 'Look for a comment or a trailing comma. Mend it and import again: "bylaw apply" stops at it too.';
  folder.notes.diagnostics.push(finding('not-loaded', PATH, { ...position, sourceLine }, message, hint));
  leaveOut(folder, PATH, 'not valid JSON');
  return undefined;
}

/** All of settings.json but `env`. */
export function readSettings(folder: Folder): Settings | undefined {
  const found = filesAt(folder, PATH).flatMap((one) =>
    one.path === PATH ? [one] : leaveOut(folder, one.path, 'not read'),
  );
  const [file] = readFound(folder, found);
  const text = file && asShown(toBytes(file.bytes).toString());
  if (text === undefined || text.trim() === '') return undefined;
  const parsed = parseJson(text);
  if (!isObject(parsed)) return refuse(folder, text);
  if (isTooDeep(parsed)) return leaveOut(folder, PATH, 'nested too deep').at(0);

  const { env, ...values } = parsed;
  const shown = withoutEnv(text);
  const source = sourceText(PATH, shown, shown);
  folder.notes.diagnostics.push(...source.losses, ...secretFindings(PATH, shown));
  if (env !== undefined) leaveOut(folder, '"env" in settings.json', PRIVATE);
  const envFault = env === undefined ? undefined : findSettingsProblems({ env }).find(({ dropsFile }) => dropsFile);
  if (envFault !== undefined) {
    const message = `${DROPPED}: ${envFault.message}.`;
    folder.notes.diagnostics.push(finding('not-loaded', PATH, source.locate(['env'], true), message, 'Correct it.'));
  }
  return { source, values, kept: new Set(), soundGroups: new Map() };
}
