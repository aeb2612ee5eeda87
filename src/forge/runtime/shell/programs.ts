// Where a command has its repository, number, branch and body. From the help of gh 2.102, tea 0.12 and git.
import { type Arg, programName } from '../../../engine/shell/arg.ts';
import { findOption, parseOptions } from '../../../engine/shell/options.ts';

/** A value is absent if the command does not give it, and null if it is known only when the line runs. */
export interface CommandValues {
  repo?: string | null;
  /** The issue or pull request as it was typed: a number, a link or a branch. */
  target?: string | null;
  branch?: string | null;
  body?: string | null;
}

/** Each list is of options, separated by spaces. */
interface Syntax {
  /** How the command starts. Its words are no operands. */
  start: RegExp;
  repo?: string;
  body?: string;
  branch?: string;
  /** The other options that take a value. */
  valued?: string;
  /** With one of these, the command changes nothing. */
  idle?: string;
  operands?: (keyof CommandValues)[];
}

const GH = { repo: '-R --repo', body: '-b --body' };
const TEA = { repo: '-r --repo', valued: '-R --remote -l --login -o --output' };

/** The first that fits counts. The last fits any program. */
const SYNTAXES: Syntax[] = [
  {
    ...GH,
    start: /^gh (pr|issue) (create|new)\b/,
    valued: '-t --title -F --body-file',
    idle: '--dry-run -w --web',
  },
  {
    start: /^gh issue develop\b/,
    repo: GH.repo,
    valued: '-b --base -n --name --branch-repo --worktree',
    idle: '-l --list',
    operands: ['target'],
  },
  {
    ...GH,
    start: /^gh (pr|issue) \S+/,
    valued: '-F --body-file -t --title --subject --attach --match-head-commit',
    idle: '-w --web --delete-last --undo --disable-auto',
    operands: ['target'],
  },
  { ...TEA, start: /^tea (pulls?|pr|issues?|i) (create|c)\b/, body: '-d --description', valued: '-t --title' },
  { ...TEA, start: /^tea (comment|c|(pulls?|pr|issues?|i) \S+)/, operands: ['target', 'body'] },
  { start: /^git (switch|checkout|worktree add)\b/, branch: '-c -C --create -b -B', operands: ['branch'] },
  { start: /^\S*/, repo: '--repo', body: '--body', branch: '--branch' },
];

/** `"$(cat <<'EOF' ... EOF)"`, which is how Claude Code passes a long text. */
const HERE_DOCUMENT = /^[\w=-]*"\$\(cat <<\s*(['"]?)(\w+)\1\n(.*?)\n\2\n\s*\)"$/s;

function textOf(arg: Arg | undefined): string | null | undefined {
  if (arg?.kind !== 'expanded') return arg?.text;
  const [, quote, delimiter = '', text] = HERE_DOCUMENT.exec(arg.source) ?? [];
  if (text === undefined || text.split('\n').includes(delimiter)) return null;
  return quote === '' && /[$`\\]/.test(text) ? null : text;
}

/** Undefined for a command that changes nothing, such as one with `--help`. */
export function valuesOf([program, ...rest]: readonly Arg[]): CommandValues | undefined {
  const words = [program && programName(program), ...rest.slice(0, 2).map(({ text }) => text)].join(' ');
  const syntax = SYNTAXES.find(({ start }) => start.test(words));
  if (syntax === undefined) return undefined;
  const subcommands = (syntax.start.exec(words)?.[0] ?? '').split(' ').length - 1;
  const valued = [syntax.repo, syntax.body, syntax.branch, syntax.valued].join(' ');
  const parsed = parseOptions(rest.slice(subcommands), { valued });
  if (findOption(parsed, `-h --help ${syntax.idle ?? ''}`)) return undefined;
  const given = (role: keyof CommandValues): string | null | undefined => {
    const option = role === 'target' ? undefined : findOption(parsed, syntax[role]);
    const position = syntax.operands?.indexOf(role) ?? -1;
    return textOf(option?.value ?? parsed.operands[position]);
  };
  return { repo: given('repo'), target: given('target'), branch: given('branch'), body: given('body') };
}
