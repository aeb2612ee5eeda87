import picomatch from 'picomatch/posix.js';
import { canonicalTool, splitMcpName } from '../../clients/claude/facts/tools.ts';
import { suggest } from '../../util/suggest.ts';
import type { Group, PathRule, ToolRule } from '../types.ts';
import { commandPatternProblem } from './command-pattern.ts';

export interface BadRule {
  kind: 'bad';
  message: string;
  hint: string;
}

const GROUPS: readonly Group[] = ['write', 'shell', 'spawn', 'web'];

const PATH_BASES: [string, PathRule['base']][] = [
  ['//', 'absolute'],
  ['~/', 'home'],
  ['$CONFIG/', 'config'],
];

const FORMS = 'Only Bash, Edit, Write, Read, Agent, Skill and WebFetch take brackets. For other tools, use "input".';

function bad(message: string, hint: string): BadRule {
  return { kind: 'bad', message, hint };
}

function parseGroup(text: string): ToolRule | BadRule {
  if (text === 'group:inspect') return { text, kind: 'inspect' };
  const group = GROUPS.find((name) => text === `group:${name}`);
  if (group !== undefined) return { text, kind: 'group', group };
  return bad(
    `Unknown group "${text}".`,
    suggest(
      text,
      [...GROUPS, 'inspect'].map((name) => `group:${name}`),
    ),
  );
}

function parseName(text: string): ToolRule | BadRule {
  if (/[()]/.test(text)) {
    return bad(`"${text}" has an unmatched bracket.`, 'In a [list], put a rule that holds a comma in quotes.');
  }
  if (!/^[\w*-]+$/.test(text)) {
    const hint = 'Only * is special, and the client spells dots and spaces in MCP names as _.';
    return bad(`No tool can be called "${text}".`, hint);
  }
  const mcp = splitMcpName(text);
  if (mcp?.server === '' || mcp?.tool === '')
    return bad(`"${text}" is cut short.`, 'Write mcp__server or mcp__server__tool.');
  const isServer = mcp !== undefined && mcp.tool === undefined && !text.endsWith('*');
  return { text, kind: 'tool', name: isServer ? `${text}__*` : canonicalTool(text) };
}

function parsePath(text: string, access: PathRule['access'], glob: string): ToolRule | BadRule {
  const [start, base] = PATH_BASES.find(([prefix]) => glob.startsWith(prefix)) ?? ['', undefined];
  if (base === undefined && glob.startsWith('/')) {
    const hint = `Write "/${glob}" for an absolute path, or "${glob.slice(1)}" for one in the checkout.`;
    return bad(`A single leading / in "${text}" is ambiguous.`, hint);
  }
  if (/^(["']).*\1$/s.test(glob)) {
    return bad(`The quotes in ${text} would be part of the path.`, 'Leave them out. A space needs none.');
  }
  if (base === undefined && /^([~$!]|[A-Za-z]:[\\/])/.test(glob)) {
    const hint =
      'A path starts with //, ~/, $CONFIG/, **/ or a name in the checkout. To leave paths out, use "except".';
    return bad(`The start of the path in "${text}" has no meaning here.`, hint);
  }
  const segments = glob
    .slice(start.length)
    .replace(/\/$/, '/**')
    .split('/')
    .filter((part) => part !== '.' && part !== '');
  const firstGlob = segments.findIndex((segment) => /[*?[{\\]/.test(segment));
  const literal = firstGlob === -1 ? segments : segments.slice(0, firstGlob);
  const rest = segments.slice(literal.length);
  if (rest.includes('..')) return bad(`".." after a glob in "${text}" can never match.`, 'Name the folder itself.');
  // Round brackets and | are ordinary in file names, and picomatch would read them as a regex.
  const pattern = rest.join('/').replace(/\\.|[()|+"]/g, (found) => (found.length > 1 ? found : `\\${found}`));
  const options = { dot: true, nonegate: true, noextglob: true, posix: true };
  let regex = pattern === '' ? '' : picomatch.makeRe(pattern.normalize(), options).source;
  // Everything, and the folder itself, which is what a search names.
  if (pattern === '**' || pattern === '**/*') regex = '^';
  if (regex === '$^') return bad(`"${text}" is not a valid glob.`, 'Check its brackets and braces.');
  const prefix = literal.join('/');
  return {
    text,
    kind: 'path',
    access,
    base: base ?? (glob.startsWith('**/') ? 'absolute' : 'checkout'),
    prefix,
    regex,
  };
}

function parseDomain(text: string, argument: string): ToolRule | BadRule {
  const host = /^domain:\s*(\[[\da-fA-F:]+\]|[^\s/:@?#]+)$/.exec(argument)?.[1];
  if (host === undefined || !URL.canParse(`http://${host}`)) {
    return bad(`"${text}" does not name a host.`, 'Write WebFetch(domain:example.com), with no scheme, port or path.');
  }
  return { text, kind: 'domain', host: new URL(`http://${host}`).hostname.replaceAll('%2A', '*').replace(/\.$/, '') };
}

export function parseToolRule(text: string): ToolRule | BadRule {
  if (text.startsWith('group:')) return parseGroup(text);
  const [, name, inner] = /^([\w-]+)\((.*)\)$/s.exec(text) ?? [];
  if (name === undefined || inner === undefined) return parseName(text);
  const argument = inner.trim();
  if (argument === '') return bad(`"${text}" has empty brackets.`, `Write ${name} alone to cover every call.`);
  switch (canonicalTool(name)) {
    case 'Bash': {
      const fault = commandPatternProblem(argument);
      if (fault !== undefined) return bad(fault, 'A rule matches one command, such as Bash(git push *).');
      return { text, kind: 'command', pattern: argument };
    }
    case 'Edit':
    case 'Write':
      return parsePath(text, 'edit', argument);
    case 'Read':
      return parsePath(text, 'read', argument);
    case 'WebFetch':
      return parseDomain(text, argument);
    case 'Agent':
    case 'Skill':
      if (argument.includes(',')) return bad(`"${text}" holds several names.`, 'Write one rule for each name.');
      return { text, kind: name === 'Skill' ? 'skill' : 'agent', name: argument.replace(/^\//, '') };
    default:
      return bad(
        `"${name}" takes no brackets.`,
        suggest(name, ['Bash', 'Edit', 'Read', 'Agent', 'Skill', 'WebFetch'], FORMS),
      );
  }
}
