// What Claude Code 2.1.358 accepts under `permissions`. A bad rule is skipped alone; a bad field drops the file.
import { each, fault, fields, flag, listOf, oneOf, type Shape, skipped, text, texts } from './settings-shape.ts';

const FILE_TOOLS = new Set(['Read', 'Edit', 'Write', 'Glob', 'NotebookEdit']);

function toolProblem(tool: string, allows: boolean): string | undefined {
  if (allows && tool.includes('*') && !/^mcp__[^*]+__/.test(tool)) {
    return 'has a wildcard in its tool name, which an allow rule takes only after mcp__server__';
  }
  return /^\p{Ll}[^_]*$/u.test(tool) ? 'needs a tool name that starts with a capital letter' : undefined;
}

function contentProblem(tool: string, content: string, allows: boolean): string | undefined {
  if (content === '') return 'has empty parentheses';
  if (tool.startsWith('mcp__') && (allows || !/^mcp__.+__./.test(tool) || !/.:./.test(content))) {
    return 'may have parentheses on an MCP tool only in deny or ask, as mcp__server__tool(field:value)';
  }
  if (tool === 'Bash' && content === ':*') return 'needs a command before ":*"';
  if (FILE_TOOLS.has(tool) && content.includes(':*')) return 'uses ":*", which is for Bash; use a glob';
  if (tool === 'WebFetch' && !content.startsWith('domain:')) return 'must have the form WebFetch(domain:host)';
  return tool === 'WebSearch' && /[*?]/.test(content) ? 'has a wildcard, which WebSearch does not take' : undefined;
}

function ruleProblem(rule: string, allows: boolean): string | undefined {
  if (rule.trim() === '') return 'is empty';
  const [, tool, content] = /^([^()]*)(?:\((.*)\))?$/s.exec(rule) ?? [];
  if (tool === undefined) return 'must have the form Tool or Tool(content)';
  return toolProblem(tool, allows) ?? (content === undefined ? undefined : contentProblem(tool, content, allows));
}

function rules({ allows }: { allows: boolean }): Shape {
  const rule: Shape = (value, path) => {
    if (typeof value !== 'string') return text(value, path);
    const problem = ruleProblem(value, allows);
    return problem ? [fault(path, problem)] : [];
  };
  return listOf(skipped(rule));
}

export const permissions = fields({
  allow: rules({ allows: true }),
  ...each(rules({ allows: false }), 'deny ask'),
  defaultMode: oneOf('acceptEdits', 'auto', 'bypassPermissions', 'default', 'dontAsk', 'manual', 'plan'),
  additionalDirectories: texts,
  ...each(oneOf('disable'), 'disableBypassPermissionsMode disableAutoMode'),
  ...each(
    flag,
    `blockReadsOutsideWorkingDirectories blockWritesOutsideWorkingDirectories denyInsteadOfPrompting
    webFetchAllowRulesSkipAsk`,
  ),
  ...each(skipped(texts), 'blockReadsExemptPaths workingDirectoriesAsGiven workingDirectoriesExclude'),
});
