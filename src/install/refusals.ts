// Reasons not to begin an apply, beyond those that the comparison gives.
import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findSettingsProblems } from '../clients/claude/facts/settings.ts';
import { SETTINGS } from '../clients/claude/folder.ts';
import { causeOf, realPath } from '../util/system.ts';
import type { Finding } from './finding.ts';
import { settingsDocument } from './settings/merge.ts';
import type { Survey } from './survey.ts';
import { realPathOf, type Step } from './write.ts';

function refusal(path: string, message: string): Finding {
  return { path, state: 'conflict', message, isFatal: true };
}

/** A target that is a source would be overwritten, and then compiled again. */
function overlaps({ site }: Survey): Finding[] {
  const inputs = new Set([...site.inputs].map((path) => realPath(path)));
  const isInput = (place: string): boolean =>
    inputs.has(place) || (dirname(place) !== place && isInput(dirname(place)));
  const firstAt = new Map<string, string>();
  return [...site.files.map(({ path }) => path), ...(site.settings ? [SETTINGS] : [])].flatMap((path) => {
    const place = realPath(join(site.dir, path));
    const twin = firstAt.get(place);
    firstAt.set(place, path);
    if (twin !== undefined) return [refusal(path, `Is the same file as ${twin}, through a link. Remove the link.`)];
    return isInput(place)
      ? [refusal(path, 'Is also an input of the policy. Keep the sources outside this folder.')]
      : [];
  });
}

function whyUnwritable(place: string, { before }: Step): string | undefined {
  // A rename would replace a read-only file, but somebody meant it to stay as it is.
  if (before.kind === 'file' && (before.mode & 0o200) === 0) return `${place} is read-only`;
  let folder = dirname(place);
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    accessSync(folder, constants.W_OK);
    return undefined;
  } catch (error) {
    return `${folder} is read-only (${causeOf(error)})`;
  }
}

function readOnly(dir: string, steps: readonly Step[]): Finding[] {
  return steps.flatMap((step) => {
    const cause = whyUnwritable(realPathOf(dir, step), step);
    const advice = 'Make it writable, or change it in the tool that manages it.';
    return cause === undefined ? [] : [refusal(step.path, `Cannot be changed, since ${cause}. ${advice}`)];
  });
}

/** Our keys and the user's can be valid apart and invalid together, as when a removal leaves half a statusLine. */
function breaksSettings({ site, settings }: Survey): Finding[] {
  const before = settings && settingsDocument(settings.found);
  if (settings === undefined || before === undefined || 'problem' in before) return [];
  const drops = (data: unknown): string[] =>
    findSettingsProblems(data).flatMap(({ dropsFile, message }) => (dropsFile ? [message] : []));
  if (drops(before.data).length + drops(site.settings).length > 0) return [];
  return drops(settings.merged.data).map((message) =>
    refusal(SETTINGS, `The client would ignore the merged file, since ${message}. Change your part of it by hand.`),
  );
}

export function refusalsOf(survey: Survey, steps: readonly Step[]): Finding[] {
  return [...overlaps(survey), ...readOnly(survey.site.dir, steps), ...breaksSettings(survey)];
}
