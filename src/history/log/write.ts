// The entry point of log.cjs. Guards need no lock: each entry is one appending write, and no file is ever renamed.
import {
  closeSync,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import type { PolicyEvent } from '../../model/event.ts';
import { actionOf, agentOf, safeText, toolOf } from '../action.ts';
import { FILE_BYTES, fileNumbers, KEPT_FILES, LOG_VERSION, type LogEntry, logFile, logFolder } from './format.ts';

/** What a guard has to log about one event. */
export interface Logged {
  event: PolicyEvent;
  session: unknown;
  objections: readonly Pick<LogEntry, 'effect' | 'by'>[];
}

/** Guards that find the newest file full at the same time all choose the same next one. */
function fileToAppendTo(folder: string): string {
  const numbers = fileNumbers(folder);
  const newest = numbers.at(-1) ?? 1;
  const stats = lstatSync(logFile(folder, newest), { throwIfNoEntry: false });
  if (stats === undefined || (stats.isFile() && stats.size < FILE_BYTES)) return logFile(folder, newest);
  for (const old of numbers.slice(0, 1 - KEPT_FILES)) rmSync(logFile(folder, old), { force: true, recursive: true });
  return logFile(folder, newest + 1);
}

function append(file: string, text: string): void {
  const descriptor = openSync(file, 'a+', 0o600);
  try {
    // A full disk may have cut the last entry short, which must not spoil this one too.
    const { size } = fstatSync(descriptor);
    const last = Buffer.from('\n');
    if (size > 0) readSync(descriptor, last, 0, 1, size - 1);
    writeSync(descriptor, last.toString() === '\n' ? text : `\n${text}`);
  } finally {
    closeSync(descriptor);
  }
}

/** Throws if the log cannot be written. */
export function writeLog(configDir: string, policy: string, { event, session, objections }: Logged): void {
  const lines = objections.map(({ effect, by }) => {
    const entry: LogEntry = {
      time: new Date().toISOString(),
      policy: safeText(policy),
      session: typeof session === 'string' ? safeText(session) : '',
      agent: agentOf(event),
      caller: event.caller,
      tool: toolOf(event),
      action: actionOf(event),
      effect,
      by: { kind: by.kind, name: by.name },
      cwd: safeText(event.cwd),
    };
    return `${JSON.stringify({ version: LOG_VERSION, ...entry })}\n`;
  });
  const folder = logFolder(configDir);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // A full disk may have left it empty.
  const ignoreFile = join(folder, '.gitignore');
  if (!existsSync(ignoreFile) || statSync(ignoreFile).size === 0) writeFileSync(ignoreFile, '*\n', { mode: 0o600 });
  append(fileToAppendTo(folder), lines.join(''));
}
