import { UserError } from '../diagnostics/user-error.ts';
import type { CommonOptions, ExitStatus } from './io.ts';

export function run(_options: CommonOptions, _arguments: string[]): ExitStatus {
  throw new UserError('"test" is not built yet.', 'Use "bylaw gen".');
}
