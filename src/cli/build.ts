import { type Compiled, compile } from '../compile.ts';
import type { Diagnostic } from '../diagnostics/types.ts';
import { type DiskSource, openPolicy } from '../policy/sources/disk.ts';
import { formatDiagnostics } from '../report/diagnostics.ts';
import { paintFor } from '../report/terminal.ts';
import { type CommonOptions, printError, printJson } from './io.ts';

export interface Build extends Compiled {
  source: DiskSource;
  /** Only warnings. */
  diagnostics: Diagnostic[];
}

/** Compiles the policy and reports its errors, if any. Warnings are left to `gen`, so that they do not clutter other reports. */
export function buildPolicy({ policy, json }: CommonOptions): Build | undefined {
  const source = openPolicy(policy);
  const { compiled, diagnostics } = compile(source);
  if (compiled !== undefined) return { ...compiled, source, diagnostics };
  if (json) printJson({ diagnostics });
  else printDiagnostics(diagnostics);
  return undefined;
}

export function printDiagnostics(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.length > 0) printError(formatDiagnostics(diagnostics, paintFor(process.stderr)));
}
