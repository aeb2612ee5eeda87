import { join } from 'node:path';
import { type Compiled, compile } from '../compile.ts';
import type { Diagnostic } from '../diagnostics/types.ts';
import { type DiskSource, openPolicy } from '../policy/sources/disk.ts';
import { diagnosticAnnotation } from '../report/annotations.ts';
import { formatDiagnostics } from '../report/diagnostics.ts';
import { paintFor } from '../report/terminal.ts';
import { annotate } from './annotate.ts';
import { type CommonOptions, printError, printJson } from './io.ts';

export interface Build extends Compiled {
  source: DiskSource;
  /** Only warnings. */
  diagnostics: Diagnostic[];
}

/** Compiles the policy and reports its errors, if any. Warnings are left to `gen`, so that they do not clutter other reports. */
export function buildPolicy({ policy, json, format }: CommonOptions): Build | undefined {
  const source = openPolicy(policy);
  const { compiled, diagnostics } = compile(source);
  if (compiled !== undefined) return { ...compiled, source, diagnostics };
  if (json) printJson({ diagnostics });
  else printDiagnostics(diagnostics, format);
  return undefined;
}

/** Where `gen` writes by default. */
export function generatedFolder({ source }: Build): string {
  return join(source.dir, 'generated');
}

export function printDiagnostics(diagnostics: readonly Diagnostic[], format?: CommonOptions['format']): void {
  if (format === 'github') annotate(diagnostics.map(diagnosticAnnotation));
  else if (diagnostics.length > 0) printError(formatDiagnostics(diagnostics, paintFor(process.stderr)));
}
