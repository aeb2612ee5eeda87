import { getOwn } from '../../util/data.ts';

export const PLACEHOLDERS = ['issue', 'pull', 'url', 'body'] as const;

export type CommentValues = Record<(typeof PLACEHOLDERS)[number], string>;

const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;

export function placeholdersIn(template: string): string[] {
  return Array.from(template.matchAll(PLACEHOLDER), ([, name = '']) => name.trim());
}

/** In one pass, so that `{{url}}` inside a body stays as it was written. */
export function fillComment(template: string, values: CommentValues): string {
  return template.replace(PLACEHOLDER, (whole, name: string) => getOwn(values, name.trim()) ?? whole);
}
