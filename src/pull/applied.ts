// The record has only hashes of what was applied. A guess at that version is proved by having the same hash.
import { BODY, meaningOf, type Parts, partsOf, wantedMeaning } from '../install/meaning.ts';
import type { OwnedFile } from '../install/record.ts';
import type { OutputFile } from '../output/file.ts';
import { joinParagraphs } from '../policy/project.ts';
import { getOwn } from '../util/data.ts';
import { digest } from '../util/digest.ts';
import { toLf } from '../util/words.ts';
import { sectionKinds } from './sections.ts';

/** Each line is one more guess. Longer sections are taken for a conflict. */
const MAX_SECTION_LINES = 300;

/** The policy's prompt with the sections that are installed, which may end at any line since people add below them. */
function guessedBodies(prompt: string, found: string): string[] {
  const lines = toLf(found).split('\n');
  const sections = sectionKinds().flatMap(({ heading }) => {
    const start = lines.lastIndexOf(heading);
    const below = start === -1 ? [] : lines.slice(start, start + MAX_SECTION_LINES);
    return below.map((_line, index) => below.slice(0, index + 1).join('\n'));
  });
  return ['', ...sections].map((section) => toLf(joinParagraphs([prompt, section])).trim());
}

/** The body that was applied, if only its generated sections have changed in the policy since. */
export function appliedBody(prompt: string, found: string, applied: Parts): string | undefined {
  return guessedBodies(prompt, found).find((body) => partsOf({ values: {}, body })[BODY] === applied[BODY]);
}

/** The keys that a newer bylaw may generate differently from the same policy. */
const GENERATED_KEYS = [[], ['hooks'], ['disallowedTools'], ['hooks', 'disallowedTools']];

/** A record of release 0.1.0 has no parts. They are found if only generated text has changed in the policy since. */
export function recoveredParts(record: OwnedFile, file: OutputFile, bytes: Buffer, prompt: string): Parts | undefined {
  const [wanted, found] = [wantedMeaning('claude', file), meaningOf('claude', file.path, bytes)];
  if (wanted === undefined || found === undefined) return undefined;
  const bodies = [wanted.body, ...guessedBodies(prompt, found.body)];
  for (const keys of GENERATED_KEYS) {
    const entries = Object.entries({
      ...wanted.values,
      ...Object.fromEntries(keys.map((key) => [key, getOwn(found.values, key)])),
    });
    const values = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    const body = bodies.find((guess) => digest({ values, body: guess }) === record.meaning);
    if (body !== undefined) return partsOf({ values, body });
  }
  return undefined;
}
