import { isDeepStrictEqual } from 'node:util';
import { executableFile, type OutputFile } from '../../output/file.ts';
import { compareText } from '../../util/words.ts';
import { type Folder, hooksFileOf } from '../folder.ts';
import type { Result, Trial } from '../result.ts';
import { safeCopy } from '../safe-copy.ts';
import { withStage } from '../stage.ts';
import { freshFolder, type Subject } from '../subject.ts';
import { layersOf, switchedOff } from './layers.ts';

function enforcingFiles({ home }: Subject, folder: Folder): OutputFile[] {
  return [hooksFileOf(home), ...folder.list('hooks'), ...folder.list('agents')].flatMap((path) => {
    const content = folder.read(path);
    return content === undefined ? [] : [executableFile(path, content)];
  });
}

/** Runs the trials through a copy of the folder's guards. The scripts of checks really run. */
export function runOnScripts(subject: Subject, folder: Folder, trials: readonly Trial[]): Promise<Result[]> {
  return withStage(subject.home, enforcingFiles(subject, folder), (stage) => {
    const run = layersOf(subject, stage, { runsScripts: true, off: switchedOff(subject.home, folder) });
    return trials.map((trial): Result => {
      const { effect, messages, faults } = run(trial);
      const status = effect === trial.expected && faults.length === 0 ? 'passed' : 'failed';
      return { ...trial, status, observed: effect, messages: [...faults, ...messages] };
    });
  });
}

/**
 * The trials for which some layer of the folder does not do its part, with stand-ins for the scripts of checks.
 * Nothing is run if all that decides a call is the same as in fresh output.
 */
export async function brokenLayers(
  subject: Subject,
  folder: Folder,
  trials: readonly Trial[],
): Promise<Map<Trial, Result>> {
  const [files = [], fresh] = [folder, freshFolder(subject)].map((source) =>
    safeCopy(subject, source).sort((left, right) => compareText(left.path, right.path)),
  );
  if (isDeepStrictEqual(files, fresh)) return new Map();
  const off = switchedOff(subject.home, folder);
  return withStage(subject.home, files, (stage) => {
    const run = layersOf(subject, stage, { runsScripts: false, off });
    const broken = trials
      .filter(({ obstacle }) => obstacle === undefined)
      .flatMap((trial): [Trial, Result][] => {
        const { effect, faults } = run(trial);
        // The same command inside a skill's text has an event, and so a registration, of its own.
        if (faults.length === 0 && trial.tool === 'Bash') {
          faults.push(
            ...run({ ...trial, via: 'inline' }).faults.map((fault) => `As a skill's inline command: ${fault}`),
          );
        }
        return faults.length === 0 ? [] : [[trial, { ...trial, status: 'failed', observed: effect, messages: faults }]];
      });
    return new Map(broken);
  });
}
