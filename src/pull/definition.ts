// Edits to the file of an agent or a skill that the policy defines.
import { isUtf8 } from 'node:buffer';
import { type Frontmatter, readFrontmatter } from '../clients/claude/facts/frontmatter.ts';
import type { Compiled } from '../compile.ts';
import { needsExtra } from '../import/definitions.ts';
import { BODY, meaningOf, type Parts, partsOf } from '../install/meaning.ts';
import { handlersOf } from '../install/settings/units.ts';
import { holds } from '../model/callers.ts';
import type { Definition } from '../model/definitions.ts';
import { toolListIn } from '../policy/walk.ts';
import { getAt, getOwn, groupBy, unique } from '../util/data.ts';
import { decodeUtf8 } from '../util/decode.ts';
import { canonical } from '../util/digest.ts';
import { listSome } from '../util/words.ts';
import { appliedBody } from './applied.ts';
import { type Change, conflict, type Outcome, placeIn, type Refusal, unsupported } from './change.ts';
import { editAt, type KeyEdit } from './edit.ts';
import { hookEdits, hookOutcomes, unknownIn } from './hooks.ts';
import type { Output } from './output.ts';
import { promptOutcomes } from './prompt.ts';

interface Sides {
  compiled: Compiled;
  definition: Definition;
  wanted: Frontmatter;
  found: Frontmatter;
  foundBytes: Buffer;
}

function valueIn(path: string, content: Uint8Array | undefined, key: string): unknown {
  return getOwn(meaningOf('claude', path, content ?? '')?.values ?? {}, key);
}

/** Edits the key where the policy has it, or would have it. */
function editOf({ compiled, definition, found }: Sides, key: string, value: unknown): KeyEdit {
  const inExtra = [...definition.path, 'extra', key];
  const section = definition.kind === 'agent' ? 'agents' : 'skills';
  const isInExtra = getAt(compiled.project.policy, inExtra) !== undefined;
  const goesToExtra = value !== undefined && needsExtra(section, found.values, key);
  return editAt(isInExtra || goesToExtra ? inExtra : [...definition.path, key], value);
}

/** In a policy a skill's `agent` implies the fork, so an edit that removes only one of the two changes both keys. */
function forkEdits(sides: Sides, key: string): KeyEdit[] {
  const { agent, context } = sides.found.values;
  if (key === 'agent' && agent === undefined && context === 'fork') return [editOf(sides, 'context', context)];
  if (key !== 'context' || agent === undefined || context === 'fork') return [];
  return [{ kind: 'remove', path: [...sides.definition.path, 'agent'] }, editOf(sides, 'agent', agent)];
}

/** A tool list keeps the form and the order that the policy gives it. */
function inFormOf(old: unknown, value: unknown): unknown {
  const names = toolListIn(value);
  if (names === undefined || names.length === 0 || old === undefined) return value;
  const wanted = new Set(names);
  const list = unique([...(toolListIn(old) ?? []).filter((name) => wanted.has(name)), ...names]);
  return typeof old === 'string' ? list.join(', ') : list;
}

function fieldChange(sides: Sides, key: string): Change {
  const { definition, found, foundBytes } = sides;
  const { file, frontmatter, kind } = definition;
  const value = getOwn(found.values, key);
  const keys = [editOf(sides, key, /tools$/i.test(key) ? inFormOf(getOwn(frontmatter, key), value) : value)];
  if (kind === 'skill') keys.push(...forkEdits(sides, key));
  const isCarried = ({ folder }: Output): boolean =>
    canonical(valueIn(file, folder.read(file), key)) === canonical(valueIn(file, foundBytes, key));
  return { path: file, summary: key, part: key, keys, isCarried };
}

function strippedRefusals({ compiled, definition: { file, name } }: Sides, tools: string[]): Refusal[] {
  const lacked = Object.keys(compiled.stripped).filter((capability) => !holds(compiled.rules, name, capability));
  const byCause = groupBy(tools, (tool) =>
    lacked
      .filter((capability) => compiled.stripped[capability]?.includes(tool))
      .map((capability) => placeIn(compiled, ['capabilities', capability]))
      .join(' and '),
  );
  return Array.from(byCause, ([cause, group]) => {
    const message = `disallowedTools has ${listSome(group, 4)} because ${name} lacks ${cause}. To grant that, change the agent's "can".`;
    return { path: file, reason: 'generated', message };
  });
}

/** The list is the user's own entries and then those that capabilities strip. */
function disallowedOutcomes(sides: Sides): Outcome[] {
  const key = 'disallowedTools';
  const { compiled, definition } = sides;
  const { file, name, frontmatter } = definition;
  const { disallowed = [], stripped = [] } = getOwn(compiled.rules.native ?? {}, name) ?? {};
  if (stripped.length === 0) return [fieldChange(sides, key)];
  const [wanted, found] = [toolListIn(sides.wanted.values[key]) ?? [], toolListIn(sides.found.values[key]) ?? []];
  const restored = stripped.filter((tool) => !found.includes(tool));
  const added = found.filter((tool) => !wanted.includes(tool));
  const removed = disallowed.filter((tool) => !found.includes(tool) && !stripped.includes(tool));
  const refusals = strippedRefusals(sides, restored);
  if (added.length + removed.length === 0) return refusals;
  const own = [...disallowed.filter((tool) => !removed.includes(tool)), ...added];
  const isCarried = ({ folder }: Output): boolean => {
    const next = toolListIn(valueIn(file, folder.read(file), key)) ?? [];
    return added.every((tool) => next.includes(tool)) && !removed.some((tool) => next.includes(tool));
  };
  const keys = [editOf(sides, key, own.length === 0 ? undefined : inFormOf(frontmatter[key], own))];
  return [{ path: file, summary: key, part: key, keys, isCarried }, ...refusals];
}

function partOutcomes(sides: Sides, part: string): Outcome[] {
  const { compiled, definition, wanted, found } = sides;
  const { kind, file, path } = definition;
  if (part === BODY) return promptOutcomes(compiled, definition, wanted.body, found.body);
  if (part === 'hooks') {
    const handlers = handlersOf(wanted.values);
    const edits = hookEdits(handlers, handlersOf(found.values), true);
    const outcomes = edits.flatMap((edit) => hookOutcomes(compiled, { file, path, handlers }, edit));
    if (canonical(unknownIn(wanted.values.hooks)) === canonical(unknownIn(found.values.hooks))) return outcomes;
    return [
      ...outcomes,
      unsupported(file, '"hooks" has a key or a value that is no part of a hook. Check its spelling.'),
    ];
  }
  if (kind === 'agent' && part === 'name')
    return [
      unsupported(file, `Rules and skills know an agent by its name. Rename ${placeIn(compiled, path)} instead.`),
    ];
  return kind === 'agent' && part === 'disallowedTools' ? disallowedOutcomes(sides) : [fieldChange(sides, part)];
}

/** `applied` is the file as it was last applied. */
export function definitionOutcomes(
  compiled: Compiled,
  definition: Definition,
  bytes: { wanted: Buffer; found: Buffer },
  applied: Parts,
): Outcome[] {
  const { file } = definition;
  if (!isUtf8(bytes.found))
    return [unsupported(file, 'Is not UTF-8 text, so Claude Code cannot read it. Save it as UTF-8.')];
  const [wanted, found] = [readFrontmatter(decodeUtf8(bytes.wanted)), readFrontmatter(decodeUtf8(bytes.found))];
  if (wanted === undefined || found === undefined)
    return [unsupported(file, 'Claude Code cannot read its frontmatter. Fix that, and pull again.')];

  const [inPolicy, installed] = [
    partsOf(meaningOf('claude', file, bytes.wanted)),
    partsOf(meaningOf('claude', file, bytes.found)),
  ];
  const differs = (left: Parts, right: Parts, part: string): boolean => getOwn(left, part) !== getOwn(right, part);
  const edited = unique(Object.keys({ ...installed, ...applied })).filter(
    (part) => differs(installed, applied, part) && differs(installed, inPolicy, part),
  );
  const sides = { compiled, definition, wanted, found, foundBytes: bytes.found };
  return edited.flatMap((part) => {
    if (!differs(inPolicy, applied, part)) return partOutcomes(sides, part);
    const body = part === BODY ? appliedBody(definition.prompt, found.body, applied) : undefined;
    if (body !== undefined) return promptOutcomes(compiled, definition, body, found.body);
    // The policy may have the edit already, in another place: text that was added at the end goes above the sections.
    if (partOutcomes(sides, part).length === 0) return [];
    return [conflict(file, part === BODY ? 'The prompt' : `"${part}"`)];
  });
}
