import type { Problem } from '../../diagnostics/types.ts';
import { nearest } from '../../util/suggest.ts';
import type { Merged } from './merge.ts';

/** An entry that lacks a required key may be meant to change an entry of a base, under a misspelt name. */
export function withBaseSuggestion(merged: Merged, found: Problem): Problem {
  const [section, name] = found.path.map(String);
  if (found.code !== 'missing-key' || section === undefined || name === undefined) return found;
  const entries = merged.parts?.members.get(section)?.parts?.members;
  const own = entries?.get(name);
  if (entries === undefined || own === undefined) return found;
  const inherited = [...entries].filter(([, { from }]) => own.from.bases.has(from)).map(([key]) => key);
  const near = nearest(name, inherited);
  return near === undefined ? found : { ...found, hint: `${found.hint} Or did you mean "${near}", from a base?` };
}
