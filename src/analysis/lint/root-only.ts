// `Read(.env)` matches at any depth in Claude Code's permissions, and only at the checkout's root in a policy.
import { type Problem, problem } from '../../diagnostics/types.ts';
import { parseToolRule } from '../../model/tool-rules/parse.ts';
import { type At, entriesAt } from '../../policy/walk.ts';
import type { LintContext } from './index.ts';

const ROOT_FOLDER = /^\.(git|github|gitea|forgejo|gitlab|claude|pi|vscode|idea|husky|circleci|devcontainer|ci)$/;
/** A bare word such as `docs` is taken for a folder, unless it is a well-known file. */
const FILE_NAME = /[.*?[{]|file$|^id_|^credentials$/;

function rootOnlyProblems({ path, value }: At<string>, entries: readonly At<string>[]): Problem[] {
  const parsed = parseToolRule(value);
  const rule = parsed.kind === 'commandOnPath' ? parsed.path : parsed;
  if (rule.kind !== 'path') return [];
  const [, tool, name = ''] = /^(\w+)\(\s*([^/]*?)\s*\)$/.exec(rule.text) ?? [];
  if (!FILE_NAME.test(name)) return [];
  const anywhere = `${tool}(**/${name})`;
  if (/^(\*\*|\.+)$/.test(name) || ROOT_FOLDER.test(name) || entries.some((entry) => entry.value === anywhere))
    return [];
  const message = `"${rule.text}" matches only at the root of the checkout, unlike the same rule in Claude Code's permissions.`;
  const hint = `Write "${anywhere}" for any depth, or "${tool}(./${name})" if you mean the root.`;
  return [problem('root-only-path', path, message, hint)];
}

/** Only `tools`: an exception that is too narrow lets nothing through. */
export function rootOnlyPathProblems({ policy }: LintContext): Problem[] {
  return (['capabilities', 'checks'] as const).flatMap((section) =>
    Object.entries(policy[section]).flatMap(([name, { tools }]) => {
      const entries = entriesAt([section, name, 'tools'], tools);
      return entries.flatMap((entry) => rootOnlyProblems(entry, entries));
    }),
  );
}
