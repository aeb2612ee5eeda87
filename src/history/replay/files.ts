// Finds the transcripts below some paths.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { causeOf } from '../../util/system.ts';
import { walkFolder } from '../../util/walk-folder.ts';
import { compareText } from '../../util/words.ts';
import { addUnreadable, type UnreadableList } from '../lines.ts';

export interface TranscriptFile {
  path: string;
  bytes: number;
  /** Set if the file is a subagent's. */
  agentId?: string;
  /** It is a subagent's or a teammate's, so another file may say who started it. */
  hasParent: boolean;
}

function subagentId(path: string): string | undefined {
  return /^agent-(.+)\.jsonl$/.exec(basename(path))?.[1];
}

/** A teammate in a pane has a session of its own, and each of its messages names it. */
function looksLikeTeammate(path: string): boolean {
  const start = Buffer.allocUnsafe(16_384);
  const descriptor = openSync(path, 'r');
  try {
    return start.subarray(0, readSync(descriptor, start)).includes('agentName"');
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Sessions come before subagents and teammates: they say who started one, and a subagent's file may repeat its parent's calls.
 * A file that was last written before `since` has no later call. Throws if one of `paths` does not exist.
 */
export function findTranscripts(
  paths: readonly string[],
  since: number | undefined,
  unreadable: UnreadableList,
): TranscriptFile[] {
  const found = new Map<string, TranscriptFile>();

  function add(path: string): void {
    try {
      const stats = statSync(path);
      if (!stats.isFile()) addUnreadable(unreadable, { file: path, cause: 'it is not a regular file' });
      else if (since === undefined || stats.mtimeMs >= since) {
        const agentId = subagentId(path);
        found.set(resolve(path), {
          path,
          bytes: stats.size,
          agentId,
          hasParent: agentId !== undefined || looksLikeTeammate(path),
        });
      }
    } catch (error) {
      addUnreadable(unreadable, { file: path, cause: causeOf(error) });
    }
  }

  function addFolder(folder: string): void {
    walkFolder(resolve(folder), '', { maxVisits: 1, skip: (_path, name) => name === 'tool-results' }, (entry) => {
      const path = join(folder, entry.path);
      if (entry.kind === 'error') addUnreadable(unreadable, { file: path, cause: causeOf(entry.error) });
      else if (entry.kind !== 'folder' && path.endsWith('.jsonl')) add(path);
    });
  }

  for (const path of paths) {
    if (statSync(path).isDirectory()) {
      addFolder(path);
      continue;
    }
    add(path);
    // The subagents of a session are in a folder of its name.
    const ownFolder = path.replace(/\.jsonl$/, '');
    if (statSync(ownFolder, { throwIfNoEntry: false })?.isDirectory()) addFolder(ownFolder);
  }
  return [...found.values()].sort(
    (left, right) => Number(left.hasParent) - Number(right.hasParent) || compareText(left.path, right.path),
  );
}
