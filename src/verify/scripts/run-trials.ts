import { executableFile, type OutputFile } from '../../targets/output.ts';
import { type Folder, hooksFileOf } from '../folder.ts';
import type { Result, Trial } from '../result.ts';
import { withStage } from '../stage.ts';
import type { Subject } from '../subject.ts';
import { layersOf } from './layers.ts';

function enforcingFiles({ home }: Subject, folder: Folder): OutputFile[] {
  return [hooksFileOf(home), ...folder.list('hooks'), ...folder.list('agents')].flatMap((path) => {
    const content = folder.read(path);
    return content === undefined ? [] : [executableFile(path, content)];
  });
}

/** Runs the trials through a copy of the folder's guards. The scripts of checks really run. */
export function runOnScripts(subject: Subject, folder: Folder, trials: readonly Trial[]): Promise<Result[]> {
  return withStage(subject.home, enforcingFiles(subject, folder), (stage) => {
    const run = layersOf(subject, stage, true);
    return trials.map((trial): Result => {
      const { effect, messages, faults } = run(trial);
      const status = effect === trial.expected && faults.length === 0 ? 'passed' : 'failed';
      return { ...trial, status, observed: effect, messages: [...faults, ...messages] };
    });
  });
}
