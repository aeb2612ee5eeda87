// Adds an agent or a skill that the policy does not have, as `import` would write it.
import type { Compiled } from '../compile.ts';
import { compileUntilStable } from '../import/compile-until-stable.ts';
import type { Draft, Notes, SourceDefinition } from '../import/types.ts';
import { NOTICE_START } from '../output/file.ts';
import { HOOKS_FOLDER } from '../output/hook-script.ts';
import { getAt, getOwn, isObject } from '../util/data.ts';
import { toBytes } from '../util/decode.ts';
import { type Outcome, placeIn, unsupported } from './change.ts';
import type { KeyEdit } from './edit.ts';
import { sectionKinds } from './sections.ts';

function hasGeneratedText(bytes: Uint8Array): boolean {
  const marks = [NOTICE_START, `/${HOOKS_FOLDER}/`, ...sectionKinds().map(({ firstLine }) => firstLine)];
  return marks.some((mark) => toBytes(bytes).includes(mark));
}

export function addedDefinition(compiled: Compiled, definition: SourceDefinition): Outcome {
  const { section, name, file } = definition;
  const { policy } = compiled.project;
  const path = [section, name];
  if (hasGeneratedText(file.bytes))
    return unsupported(file.path, 'Is a copy of a generated file. Copy the entry in the policy instead.');
  const isExternal = section === 'agents' && getOwn(policy.agents, name)?.external === true;
  if (getAt(policy, path) !== undefined && !isExternal)
    return unsupported(file.path, `Has the name of ${placeIn(compiled, path)}. Rename one of them.`);

  const notes: Notes = { diagnostics: [], leftOut: [] };
  const draft: Draft = {
    name: policy.name,
    scope: policy.scope,
    definitions: [definition],
    settings: undefined,
    copies: [],
  };
  // Alone, a skill's `agent` would name no agent, and so end up under `extra`.
  const { data, files } = compileUntilStable({ ...draft, externalAgents: Object.keys(policy.agents) }, notes);
  const entry = getAt(data, path);
  if (!isObject(entry)) return unsupported(file.path, notes.diagnostics[0]?.message ?? 'A policy cannot express it.');

  // Until now it was one of `others`.
  const { can, cannot, briefing } = section === 'agents' && !isExternal ? policy.others : {};
  const fields = Object.entries({ ...entry, can, cannot, briefing }).filter(([, value]) => value !== undefined);
  const keys: KeyEdit[] = isExternal
    ? [
        ...fields.map(([key, value]): KeyEdit => ({ kind: 'set', path: [...path, key], value })),
        { kind: 'set', path: [...path, 'external'], value: false },
      ]
    : [{ kind: 'set', path, value: Object.fromEntries(fields) }];
  return {
    path: file.path,
    summary: `added as ${path.join('.')}`,
    keys,
    namesFiles: true,
    files: files.map(({ path: source, bytes, executable }) => ({
      kind: 'bytes',
      file: source,
      bytes,
      executable,
      isNew: true,
    })),
    isCarried: (output) => output.files.has(file.path),
  };
}
