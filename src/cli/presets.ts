import { UserError } from '../diagnostics/user-error.ts';
import { PRESET_PREFIX, presetNames, presetText, unknownPreset } from '../policy/extends/presets.ts';
import { formatTable } from '../report/terminal.ts';
import { type CommonOptions, type ExitStatus, print, printJson, stdoutPaint } from './io.ts';

/** Its first comment line. */
function summaryOf(name: string): string {
  return /^# *(?!yaml-language-server)(\S.*)/m.exec(presetText(name) ?? '')?.[1] ?? '';
}

function printList({ json }: CommonOptions): void {
  const presets = presetNames().map((name) => ({ name, summary: summaryOf(name) }));
  const legend = 'List a preset under "extends" to use it. To read one: bylaw presets NAME';
  if (json) printJson({ presets });
  else print(`${formatTable(presets.map(({ name, summary }) => [name, summary]))}\n\n${stdoutPaint().dim(legend)}`);
}

export function run(options: CommonOptions, [given]: string[]): ExitStatus {
  if (given === undefined) {
    printList(options);
    return 0;
  }
  const name = given.startsWith(PRESET_PREFIX) ? given : PRESET_PREFIX + given;
  const text = presetText(name);
  if (text === undefined) {
    const { message, hint } = unknownPreset(name);
    throw new UserError(message, hint);
  }
  if (options.json) printJson({ name, summary: summaryOf(name), text });
  else print(text.trimEnd());
  return 0;
}
