// The words for a hook of the user's, the same in POLICY.md and `explain`.
import type { UserHook } from '../model/settings.ts';
import { type Project, spellingAt } from '../policy/project.ts';

/** What the hook runs, and its `if`. */
export function handlerText(project: Project, { handler, source, path }: UserHook): string {
  const { command, url, tool, type, args } = handler;
  const script = source === 'key' && handler.script ? spellingAt(project, [...path, 'script']) : handler.script;
  const target = [script, command, url, tool].find((value) => typeof value === 'string') ?? `of type ${String(type)}`;
  const text = [target, ...(Array.isArray(args) ? args : [])].join(' ');
  return typeof handler.if === 'string' ? `${text}, if ${handler.if}` : text;
}

/** When the hook is registered. Undefined for a hook of the whole session. */
export function whenHookApplies({ owner }: UserHook): string | undefined {
  if (owner === undefined) return undefined;
  if (owner.kind === 'agent') return `while ${owner.name} runs`;
  // On 2.1.358 the hooks of a forked skill never fire.
  return owner.frontmatter.context === 'fork' ? `never, since /${owner.name} forks` : `once /${owner.name} is used`;
}
