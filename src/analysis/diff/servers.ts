// Changes to the lock. A hint is only the server's claim, so a tool that starts to make it needs a review.
import type { Model } from '../../model/model.ts';
import { selectsSomeCalls } from '../../model/tool-rules/index.ts';
import { groupBy } from '../../util/data.ts';
import { listSome } from '../../util/words.ts';
import { type ToolChange, toolAccess, toolChanges, usesMcpRead } from '../servers.ts';
import { type Change, changeOf, type Direction, without } from './change.ts';

/** `text` follows the names of the tools. */
interface ToolNote {
  direction: Direction;
  text: string;
}

function notesOn(old: Model, now: Model, { name, before, after }: ToolChange): ToolNote[] {
  const agents = toolAccess(now.rules, name).callers.filter((caller) => caller !== 'main');
  const openTo = agents.length > 0 ? `open to ${listSome(agents)}` : 'open to no agent';
  const notes: ToolNote[] = [];
  if (after?.isReadOnly && !before?.isReadOnly) {
    const isHarmless = before === undefined && agents.length === 0;
    const text = `${before === undefined ? 'new, claimed' : 'now claimed'} to be read-only, and ${openTo}`;
    notes.push({ direction: isHarmless ? 'other' : 'widening', text });
  } else if (after !== undefined && before === undefined) {
    const isWidening = agents.length > 0 && !old.tools.has(name);
    notes.push({ direction: isWidening ? 'widening' : 'other', text: `new, and ${openTo}` });
  } else if (before?.isReadOnly && !after?.isReadOnly) {
    // A rule with the group in its `tools` lets go of the tool, and a tool that stays open may now write.
    const isWidening = usesMcpRead(now.rules, 'tools') || (after !== undefined && agents.length > 0);
    const isNarrowing = agents.length === 0 && usesMcpRead(old.rules, 'except');
    const text = `${after === undefined ? 'gone, so no longer' : 'no longer'} read-only, and ${openTo}`;
    if (isWidening) notes.push({ direction: 'widening', text });
    else notes.push({ direction: isNarrowing ? 'narrowing' : 'other', text });
  } else if (after === undefined) {
    notes.push({ direction: 'other', text: 'gone' });
  }
  if (before?.locked === undefined || after?.locked === undefined) return notes;

  // A pattern on a field that is gone matches no call.
  const gone = without(before.locked.fields, after.locked.fields);
  const selectors = [...Object.values(now.rules.capabilities), ...Object.values(now.rules.checks)];
  const tested = gone.filter((field) =>
    selectors.some((selector) => Object.hasOwn(selector.input ?? {}, field) && selectsSomeCalls(selector, name)),
  );
  if (tested.length > 0) {
    notes.push({ direction: 'widening', text: `no longer has the input ${listSome(tested)}, which a rule tests` });
  }
  return notes.length > 0 ? notes : [{ direction: 'other', text: 'other input fields or hints' }];
}

export function lockChanges(before: Model, after: Model): Change[] {
  const notes = toolChanges(before, after).flatMap((tool) =>
    notesOn(before, after, tool).map((note) => ({ ...note, ...tool })),
  );
  const alike = groupBy(notes, ({ server, direction, text }) => `${server} ${direction} ${text}`);
  return [...alike.values()].flatMap((tools) => {
    const [first] = tools;
    const names = tools.map(({ name }) => name);
    return first === undefined ? [] : changeOf(first.direction, names, (list) => `in the lock, ${list}: ${first.text}`);
  });
}
