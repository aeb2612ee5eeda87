// The text of `bylaw servers` and `bylaw servers sync`.
import {
  namesInRules,
  type ServerGuard,
  serverGuards,
  type ToolAccess,
  type ToolChange,
  toolAccess,
} from '../analysis/servers.ts';
import type { Model } from '../model/model.ts';
import type { Rules } from '../model/rules.ts';
import type { KnownTool } from '../model/servers.ts';
import { shortName } from '../model/servers.ts';
import { oneLine } from '../util/escape.ts';
import { compareText, count, listWords } from '../util/words.ts';
import { formatTable, type Paint } from './terminal.ts';

export interface ToolRow extends ToolAccess {
  name: string;
  /** What the server claims. */
  hint: 'reads' | 'writes' | 'destructive' | 'unknown';
  isLocked: boolean;
}

export interface ServerRows extends Pick<ServerGuard, 'guarded'> {
  name: string;
  isLocked: boolean;
  tools: ToolRow[];
  /** For a tool that neither the lock nor the policy lists. */
  otherTools: ToolAccess;
}

function hintOf({ locked, isReadOnly }: KnownTool): ToolRow['hint'] {
  if (isReadOnly) return 'reads';
  if (locked?.destructiveHint) return 'destructive';
  return locked?.readOnlyHint === false ? 'writes' : 'unknown';
}

/** Where no tool is known, the names and globs in the rules show what is guarded. */
function shownTools(model: Model, server: string): KnownTool[] {
  const known = model.servers.get(server) ?? [];
  if (known.length > 0 || model.project.lock?.has(server)) return known;
  return namesInRules(model)
    .filter((named) => named.server === server && named.name !== `mcp__${server}__*`)
    .map(({ name }) => ({ name, isReadOnly: false }));
}

export function serverRows(model: Model): ServerRows[] {
  const { project, rules } = model;
  return serverGuards(model).map(({ server, guarded }) => ({
    name: server,
    guarded,
    isLocked: project.lock?.has(server) ?? false,
    tools: shownTools(model, server)
      .toSorted((left, right) => compareText(left.name, right.name))
      .map((tool) => ({
        name: tool.name,
        hint: hintOf(tool),
        isLocked: tool.locked !== undefined,
        ...toolAccess(rules, tool.name),
      })),
    otherTools: toolAccess(rules, `mcp__${server}__*`),
  }));
}

function accessText(rules: Rules, { callers, conditional }: ToolAccess): string {
  if (callers.length === 0) return 'nobody';
  if (callers.length === Object.keys(rules.callers).length && conditional.length === 0) return 'everyone';
  return callers.map((caller) => (conditional.includes(caller) ? `${caller} (on a condition)` : caller)).join(', ');
}

const GUARDED: Record<ServerGuard['guarded'], string> = {
  whole: 'guarded as a whole',
  part: 'guarded only in part',
  none: 'not guarded',
};

export function formatServers(rules: Rules, servers: readonly ServerRows[], paint: Paint): string {
  const sections = servers.map(({ name, guarded, isLocked, tools, otherTools }) => {
    const source = isLocked
      ? count(tools.filter((tool) => tool.isLocked).length, 'tool')
      : `not in the lock ("bylaw servers sync ${name}" adds it)`;
    const rows = tools.map((tool) => [
      `  ${shortName(name, tool.name)}`,
      isLocked && !tool.isLocked ? 'not on the server' : tool.hint,
      accessText(rules, tool),
    ]);
    const header = ['  Tool', 'Claims', 'May call'].map(paint.dim);
    const table = formatTable([header, ...rows, ['  any other', 'unknown', accessText(rules, otherTools)]]);
    return `${paint.bold(name)}: ${source}, ${GUARDED[guarded]}\n${table}`;
  });
  return sections.join('\n\n');
}

export interface ChangeRow extends ToolAccess {
  name: string;
  change: 'added' | 'removed' | 'changed';
  hint?: ToolRow['hint'];
  oldHint?: ToolRow['hint'];
  addedFields: string[];
  removedFields: string[];
}

export function changeRow(rules: Rules, { name, before, after }: ToolChange): ChangeRow {
  const beyond = (tool?: KnownTool, other?: KnownTool): string[] =>
    tool?.locked?.fields.filter((field) => other?.locked?.fields.includes(field) === false) ?? [];
  let change: ChangeRow['change'] = 'changed';
  if (before === undefined) change = 'added';
  if (after === undefined) change = 'removed';
  return {
    name,
    change,
    hint: after && hintOf(after),
    oldHint: before && hintOf(before),
    addedFields: beyond(after, before),
    removedFields: beyond(before, after),
    ...toolAccess(rules, name),
  };
}

function changeText({ hint, oldHint, addedFields, removedFields }: ChangeRow): string {
  const parts = [hint ?? 'gone'];
  if (hint !== undefined && oldHint !== undefined && hint !== oldHint) parts.push(`was "${oldHint}"`);
  if (addedFields.length > 0) parts.push(`gains the input ${listWords(addedFields)}`);
  if (removedFields.length > 0) parts.push(`loses the input ${listWords(removedFields)}`);
  return oneLine(parts.join(', '));
}

export interface SyncRows {
  name: string;
  state: 'added' | 'changed' | 'unchanged' | 'removed' | 'failed';
  /** Why it failed. */
  error?: { message: string; hint: string; stderr?: string };
  changes: ChangeRow[];
  /** What `servers.<name>.tools` lists and the server does not. */
  staleTools: string[];
}

const STATES: Record<SyncRows['state'], string> = {
  added: 'new in the lock',
  changed: 'changed',
  unchanged: 'no change',
  removed: 'the policy no longer names it',
  failed: 'failed, so the lock is not updated for it',
};

export function formatSync(rules: Rules, { name, state, changes, staleTools }: SyncRows, paint: Paint): string {
  const marks = { added: paint.red('+'), removed: paint.green('-'), changed: paint.yellow('~') };
  const rows = changes.map((row) => [
    `  ${marks[row.change]} ${shortName(name, row.name)}`,
    changeText(row),
    row.change === 'removed' ? '' : `may call: ${accessText(rules, row)}`,
  ]);
  const lines = [`${paint.bold(name)}: ${STATES[state]}`];
  if (rows.length > 0) lines.push(formatTable(rows));
  if (staleTools.length > 0) {
    const stale = listWords(staleTools.map((tool) => shortName(name, tool)));
    lines.push(`  The policy lists ${stale} under "servers", which the server does not have.`);
  }
  return lines.join('\n');
}
