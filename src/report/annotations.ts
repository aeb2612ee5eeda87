// `--format github`: workflow commands, which GitHub Actions shows beside the lines of a pull request.

import type { Diagnostic } from '../diagnostics/types.ts';
import { shorten } from '../util/words.ts';
import { printable } from './terminal.ts';

export interface Annotation {
  severity: Diagnostic['severity'];
  title: string;
  /** It names its file itself, since the job's log shows nothing else. */
  message: string;
  file?: string;
  line?: number;
  column?: number;
}

const MAX_MESSAGE_LENGTH = 4000;

export function diagnosticAnnotation({ severity, code, file, line, column, message, hint }: Diagnostic): Annotation {
  const text = `${file}:${line}:${column}: ${shorten(message, 500)}\nhint: ${hint}`;
  return { severity, title: code, message: text, file, line, column };
}

/** One line, whatever the text contains, so that no part of it is taken for another command. */
export function formatAnnotation({ severity, title, message, file, line, column }: Annotation): string {
  const properties = Object.entries({ file, line, col: column, title: `bylaw: ${title}` })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${printable(String(value)).replace(/[%\n:,]/g, encodeURIComponent)}`);
  const text = printable(shorten(message.trimEnd(), MAX_MESSAGE_LENGTH)).replace(/[%\n]/g, encodeURIComponent);
  return `::${severity} ${properties.join(',')}::${text}`;
}
