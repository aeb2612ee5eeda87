import { posix } from 'node:path';

/** Whether the client loads an agent from this path in its folder. Subfolders are fine. */
export function isAgentPath(path: string): boolean {
  return /^agents\/.+\.md$/s.test(posix.normalize(path));
}

/** The name of the skill that the client loads from this path. It finds none in a grouping subfolder. */
export function skillNameAt(path: string): string | undefined {
  return /^skills\/([^/]+)\/SKILL\.md$/.exec(posix.normalize(path))?.[1];
}
