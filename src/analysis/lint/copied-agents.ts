import { isDocument, whyAgentNotLoaded } from '../../clients/claude/facts/agent-file.ts';
import { isAgentPath, readFrontmatter } from '../../clients/claude/facts/frontmatter.ts';
import { keyProblem, type Problem } from '../../diagnostics/types.ts';
import { decodeUtf8 } from '../../util/decode.ts';
import type { LintContext } from './index.ts';

/** The agent files that `files` copies, and that Claude Code would pass over. */
export function copiedAgentProblems({ copies }: LintContext): Problem[] {
  return copies
    .filter(({ path }) => isAgentPath(path))
    .flatMap(({ path, bytes, origin }) => {
      const frontmatter = readFrontmatter(decodeUtf8(bytes))?.values;
      const refusal = whyAgentNotLoaded(frontmatter);
      if (refusal === undefined || isDocument(path, frontmatter)) return [];
      const message = `Claude Code does not load ${path} as an agent, since ${refusal.cause}.`;
      const hint = 'Define it under "agents", with its text as "prompt", or correct its frontmatter.';
      return [{ ...keyProblem('not-loaded', origin, message, hint), copiedFile: path }];
    });
}
