import { isObject, type JsonObject, parseJson } from '../../util/data.ts';
import type { LabelTransition } from '../schema.ts';

/** A tool's result without its wrappers, outermost part first. */
export interface ToolResult {
  objects: JsonObject[];
  texts: string[];
}

/** Only these are opened. The rest of a result has other numbers: a milestone's, or those that a body mentions. */
const WRAPPERS = ['structuredcontent', 'content', 'text', 'resource', 'result', 'data', 'response', 'message'];
const NESTED_KEYS = { issue: ['issue'], pull: ['pullrequest', 'pull', 'pr'] };
const MAX_DEPTH = 12;
/** A shorter body might be a piece of any sentence. */
const MIN_ECHO_LENGTH = 10;

/** The same for `pull_number`, `pullNumber` and `PullNumber`. */
export function looseKey(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, '');
}

/** `body` is what the caller wrote. A server may repeat it, and then it says nothing about the call. */
export function readResult(response: unknown, about: LabelTransition['about'], body = ''): ToolResult {
  const result: ToolResult = { objects: [], texts: [] };
  const keys = [...WRAPPERS, ...NESTED_KEYS[about]];

  function openText(text: string, depth: number): void {
    if (text === body) return;
    const json = parseJson(text.trim());
    if (json !== undefined) {
      open(json, depth + 1);
      return;
    }
    const rest = body.length < MIN_ECHO_LENGTH ? text : text.replace(body, '');
    const start = rest.indexOf('{');
    const embedded = start < 0 ? undefined : parseJson(rest.slice(start, rest.lastIndexOf('}') + 1));
    result.texts.push(embedded === undefined ? rest : rest.slice(0, start));
    open(embedded, depth + 1);
  }

  function open(value: unknown, depth: number): void {
    if (depth > MAX_DEPTH) return;
    if (typeof value === 'string') openText(value, depth);
    else if (Array.isArray(value)) for (const item of value) open(item, depth + 1);
    else if (isObject(value)) {
      result.objects.push(value);
      for (const [key, item] of Object.entries(value)) if (keys.includes(looseKey(key))) open(item, depth + 1);
    }
  }

  open(response, 0);
  return result;
}

const FAILURE_TEXTS = [
  /^\W*(\w*error|\w*exception|failed|failure|fatal|traceback|invalid)\b/i,
  /^\W*(cannot|can't|could not|couldn't|unable to|not found|unauthori[sz]ed|forbidden|permission denied)\b/i,
  /^\W*([\w-]+ ){1,4}(error|failed)( with\b| \(?[45]\d\d\b|:|\.?$)/im,
  /^\W*(an error occurred|(http|status)( code)?:? [45]\d\d\b|[45]\d\d:? [a-z])/i,
  /^\s*❌|\balready exists\b/i,
];

const SUCCESS_TEXTS = [
  // What follows may be a title, such as "Login failed".
  /^\W*(created|opened|submitted|posted|added|successfully)\b/i,
  // Claude Code 2.1.358 puts this in place of a long result, after a call that succeeded.
  /^Error: result \(.*\) exceeds maximum allowed tokens/,
];

function isFailureField(key: string, value: unknown): boolean {
  switch (looseKey(key)) {
    case 'iserror':
    case 'error':
    case 'errors':
      return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
    case 'ok':
    case 'success':
      return value === false;
    case 'status':
    case 'statuscode':
      return /^(error|failed|failure|[45]\d\d)$/i.test(String(value));
    // Fields that only GitHub's and Gitea's error bodies have.
    case 'documentationurl':
      return true;
    case 'url':
      return typeof value === 'string' && value.endsWith('/api/swagger');
    default:
      return false;
  }
}

function matchesAny(patterns: readonly RegExp[], line: string): boolean {
  return patterns.some((pattern) => pattern.test(line));
}

/** Many servers report a failure in an ordinary result, and Claude Code then takes the call for a success. */
export function reportsFailure({ objects, texts }: ToolResult): boolean {
  const firstLines = texts.map((text) => text.trimStart().slice(0, 200).split('\n', 1).join(''));
  return (
    objects.some((object) => Object.entries(object).some(([key, value]) => isFailureField(key, value))) ||
    firstLines.some((line) => matchesAny(FAILURE_TEXTS, line) && !matchesAny(SUCCESS_TEXTS, line))
  );
}

const BACKGROUND =
  /^(?:MCP tool |")[^\n]{0,400}\bmoved to the background\b|^[^\n]{0,200} is still running\b.{0,200}\bbackground\b/;

/** Whether the result only says that the call goes on. */
export function isInBackground({ texts }: ToolResult): boolean {
  return texts.some((text) => BACKGROUND.test(text));
}
