import type { Diagnostic } from '../diagnostics/types.ts';
import { positionsIn } from '../policy/yaml/positions.ts';
import { findSecrets } from '../util/secrets.ts';
import { asShown, finding } from './source-text.ts';

const MAX_PER_FILE = 5;

export function secretFindings(path: string, text: string): Diagnostic[] {
  const shown = asShown(text);
  const positionAt = positionsIn(shown);
  const message = 'This looks like a secret, and it was imported.';
  const hint = 'Before you commit, replace it with an environment variable, or import again with --exclude.';
  return findSecrets(shown)
    .slice(0, MAX_PER_FILE)
    .map(({ 0: match, index }) =>
      finding('possible-secret', path, positionAt(index, index + match.length), message, hint),
    );
}
