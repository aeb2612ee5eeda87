// Which Markdown files under `agents/` Claude Code 2.1.358 loads. It says nothing about the others.
import { posix } from 'node:path';
import type { JsonObject } from '../../../util/data.ts';

/** `frontmatter` is undefined for a file that has none. `cause` follows "since". */
export function whyAgentNotLoaded(frontmatter: JsonObject | undefined): { key: string; cause: string } | undefined {
  if (frontmatter === undefined)
    return { key: 'name', cause: 'it has no frontmatter with a "name" and a "description"' };
  const { name, description } = frontmatter;
  if (typeof name !== 'string' || name === '') return { key: 'name', cause: 'it has no "name" that is text' };
  if (/^-|:/.test(name)) return { key: 'name', cause: 'its name starts with "-" or contains ":"' };
  if (typeof description === 'string' && description !== '') return undefined;
  return { key: 'description', cause: 'it has no "description" that is text' };
}

const DOCUMENT_NAME = /^(_.*|readme.*|index|claude|agents|changelog|contributing|licen[cs]e|notes|template)\.md$/i;
const DOCUMENT_FOLDER = /\/(_[^/]*|docs?|references?|templates?|examples?|shared)\//i;

/** Whether a file that is not loaded was plainly never meant as an agent, such as a README. */
export function isDocument(path: string, frontmatter: JsonObject = {}): boolean {
  if ('name' in frontmatter || 'description' in frontmatter) return false;
  return DOCUMENT_NAME.test(posix.basename(path)) || DOCUMENT_FOLDER.test(path);
}
