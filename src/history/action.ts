// A short description of an event for the log and for replay: enough to know it again, with no file content or secret.
import { SHELL_TOOLS } from '../clients/claude/facts/tools.ts';
import type { Call, PolicyEvent } from '../model/event.ts';
import { oneLine } from '../util/escape.ts';
import { maskSecrets } from '../util/secrets.ts';
import { count, shorten } from '../util/words.ts';

const MAX_LENGTH = 300;

/** Bounds the work on a huge input. A secret that this cuts lies far past what is shown. */
const MAX_MASKED = 2000;

const VALUE = String.raw`(?:"[^"]*"?|'[^']*'?|[^\s"'&;|]+)`;
const SECRET_NAME = '(?:token|secret|passw(?:or)?d|passphrase|(?<![a-z])pass|_pat|_pwd|[_-]key|apikey|credentials?)';

/** Values that their place marks as secret, whatever their shape. The first group is kept. */
const SECRET_PLACES = [
  new RegExp(String.raw`(${SECRET_NAME}(?:_\w{1,30})?(?:=|\\?["']: ?\\?))${VALUE}`, 'gi'),
  new RegExp(String.raw`(\s(?:--[\w-]{0,30}|set [\w./:-]{0,60})${SECRET_NAME} +)(?!-)${VALUE}`, 'gi'),
  /((?:authorization|cookie|-key|-token): *)[^"']+/gi,
  /(\s(?:-u|--user)[ =]?["']?[\w.@-]+:)[^\s"']+/g,
  /(:\/\/[^\s/:@]*:)[^\s/]+(?=@)/g,
  /([?&](?:key|sig|signature|code)=)[^\s"'&]+/gi,
  new RegExp(String.raw`(\b(?:mysql\w*|mariadb|sshpass|docker login)\b[^|;&]{0,200}? -p ?)${VALUE}`, 'g'),
];

/** One short line without secrets. It masks more than a diff does, since a description need not be exact. */
export function safeText(text: string): string {
  let line = oneLine(text.slice(0, 10 * MAX_MASKED)).slice(0, MAX_MASKED);
  line = maskSecrets(line).replace(/\*{4,}/g, '***');
  for (const place of SECRET_PLACES) line = line.replace(place, '$1***');
  return shorten(line, MAX_LENGTH);
}

/** A line that opens just one here-document, with a plain word as its delimiter. */
const PLAIN_HERE_DOCUMENT = /^[^<]*<<(-?) ?(['"]?)(\w+)\2(?: [^<]*)?$/;

/** If it is not sure where a here-document ends, all that follows is left out. */
function withoutHereDocuments(command: string): string {
  const kept: string[] = [];
  let opened: { delimiter: string | undefined; isIndented: boolean } | undefined;
  const lines = command.split('\n');
  for (const [index, line] of lines.entries()) {
    if (opened !== undefined) {
      if ((opened.isIndented ? line.replace(/^\t+/, '') : line) === opened.delimiter) opened = undefined;
    } else if (line.includes('<<') && index < lines.length - 1) {
      const [, dash, , delimiter] = PLAIN_HERE_DOCUMENT.exec(line) ?? [];
      opened = { delimiter, isIndented: dash === '-' };
      kept.push(`${line} …`);
    } else {
      kept.push(line);
    }
  }
  return kept.join('\n');
}

/** An escaped character, a quoted text or a comment. An apostrophe in a comment opens no quote. */
const QUOTED_OR_COMMENT = /\\.|'[^']*'?|"(?:\\.|[^"\\])*"?|(?<!\S)#[^\n]*/gs;

/** A here-document, or a quoted text of several lines, is often what the command writes to a file. */
function withoutLongText(command: string): string {
  const short = withoutHereDocuments(command.slice(0, 10 * MAX_MASKED)).replace(QUOTED_OR_COMMENT, (part) => {
    if (part === '\\\n' || part.startsWith('#')) return '';
    return part.includes('\n') ? `${part[0]}…${part[0]}` : part;
  });
  // On one line, the commands would otherwise read as one.
  return short.trim().replace(/(?<=[^\s&|;({]) *\n/g, '; ');
}

/** The fields that say what a call acts on. Any other may hold a file's content. */
const NAMING_FIELDS = /^(owner|repo|path|file_path|url|slug|id|\w+_id|\w*number|index|method|action|branch|name|to)$/;

function textsOf(...values: unknown[]): string[] {
  return values.filter((value) => typeof value === 'string');
}

function firstLine(text: unknown): string | undefined {
  return typeof text === 'string' ? text.split('\n', 1)[0] : undefined;
}

function callAction({ tool, input }: Pick<Call, 'tool' | 'input'>): string {
  if (SHELL_TOOLS.includes(tool)) return withoutLongText(textsOf(input.command).join(''));
  if (tool === 'Agent') return textsOf(input.subagent_type, input.description).join(': ');
  if (tool === 'Skill') return textsOf(input.skill, firstLine(input.args)).join(' ');
  if (tool === 'Glob') return textsOf(input.path, input.pattern).join(' ');
  if (!tool.startsWith('mcp__')) {
    const named = textsOf(input.file_path, input.notebook_path, input.path, input.glob, input.url, input.query);
    if (named.length > 0) return named.join(' ');
  }
  return Object.entries(input)
    .filter(([field, value]) => NAMING_FIELDS.test(field) && (typeof value === 'string' || typeof value === 'number'))
    .map(([field, value]) => `${field}=${value}`)
    .join(' ');
}

/** A typed command has `/name` as its tool, and a stop has `Stop`. */
export function toolOf(event: PolicyEvent): string {
  switch (event.kind) {
    case 'call':
    case 'finished':
      return safeText(event.tool);
    case 'stop':
      return 'Stop';
    case 'command':
      return safeText(`/${event.name}`);
  }
}

export function actionOf(event: PolicyEvent): string {
  switch (event.kind) {
    case 'call':
    case 'finished':
      return safeText(callAction(event));
    case 'stop':
      return event.sentBack?.length ? `after being sent back ${count(event.sentBack.length, 'time')}` : '';
    case 'command':
      return safeText(firstLine(event.args) ?? '');
  }
}

/** The policy's name for the caller, or the client's if the policy has none. */
export function agentOf({ caller, agentType }: PolicyEvent): string {
  return caller === 'others' && agentType !== undefined ? safeText(agentType) : caller;
}
