import type { OptionSyntax } from './options.ts';
import { PLAIN_READERS } from './plain-readers.ts';

/** A program that has writing options, of which every safe one is listed. Any other spelling is denied. */
export type AllowList = OptionSyntax & {
  /** The most operands that it only reads. */
  operands?: number;
  /** Options, one of which lifts that limit. */
  listing?: string;
  /** What every operand must look like. */
  operand?: RegExp;
  /** Its options, for a program whose long ones have a single dash. */
  singleDash?: string;
  /** The language of the program text that it is given. */
  language?: 'sed' | 'awk';
};

/** A program with too many options to list. `flags` and `valued` only tell values and a real `--` apart. */
export type DenyList = OptionSyntax & {
  /** The options that write or execute; their abbreviations are denied too. */
  deny: string;
  /** It reads no option after `--`. Not every program stops there: `git blame -- --output=x a` writes x. */
  endsAtDashes?: boolean;
};

/**
 * Programs that no argument can make write or execute.
 * The ways in which printf, read and test set variables are denied for every `except` rule, in builtins.ts.
 * `command` gets here only with -v or -V; otherwise it is a wrapper.
 */
export const ALWAYS_READ_ONLY =
  ': [ basename cd command df dirname du echo egrep expr false fgrep free getconf grep groups id jq locale ls nproc numfmt ' +
  'pgrep popd printenv printf ps pushd pwd read readlink realpath seq sleep stat sw_vers test tr true type uname uptime ' +
  `whereis which whoami ${Object.keys(PLAIN_READERS).join(' ')}`;

/** Programs that print their version and run nothing of the project's. yarn, pnpm, mvn and gradle do run something. */
export const VERSIONED =
  'bash bun cargo cc clang cmake curl deno docker g++ gcc gem gh java javac make node npm perl php pip pip3 psql python python3 ' +
  'ruby rustc rustup swift uv zsh';

const NPM_LISTING: AllowList = {
  flags: '-a --all -g --global --json -l --long -p --parseable',
  valued: '--depth --omit',
};
const PIP_LISTING: AllowList = { flags: '-f --files -v --verbose -e --editable --user', valued: '--format' };
const JSON_TOOL: AllowList = {
  flags: '--sort-keys --compact --json-lines --no-ensure-ascii',
  valued: '--indent',
  operands: 1,
};

const AWK: AllowList = { valued: '-F -v', inOrder: true, language: 'awk' };
/** zsh evaluates the operand as arithmetic. */
const COUNTED: AllowList = { operand: /^\d+$/ };
const DIGITS = '-0 -1 -2 -3 -4 -5 -6 -7 -8 -9';

const GIT_DIFFS: DenyList = {
  deny: '--output --ext-diff --textconv',
  flags: `${DIGITS} -p -w --all --cached --follow --graph --name-only --name-status --no-merges --numstat --oneline --patch --staged --stat --text`,
};
const GIT_PLAIN: DenyList = { deny: '--output' };
const GIT_LISTING = '-l --list --contains --no-contains --merged --no-merged --points-at';
const GIT_GETTING = '--get --get-all --get-regexp';
const GIT_CONFIG: AllowList = {
  flags: `${GIT_GETTING} -l --list --all --global --system --local --worktree --show-origin --show-scope --name-only -z --null --bool --int`,
  valued: '-f --file --type --default',
  inOrder: true,
};

/** Keys are a program and its subcommands; the longest that fits is used. `find` has a grammar of its own, in find.ts. */
export const READ_ONLY_BY_OPTIONS: Readonly<Record<string, AllowList | DenyList>> = {
  awk: AWK,
  gawk: AWK,
  base64: { flags: '-d -D --decode', valued: '-b -i -w --wrap', operands: 1 },
  break: COUNTED,
  continue: COUNTED,
  date: {
    flags: '-u --utc -R --rfc-email',
    valued: '-d --date -r --reference --rfc-3339 -v',
    attached: '-I --iso-8601',
    operand: /^\+/,
  },
  env: { flags: '-0 --null', operands: 0 },
  exit: COUNTED,
  file: { flags: '-b --brief -i -I --mime --mime-type --mime-encoding -k -L --dereference -h -N -s -0' },
  hostname: { flags: '-f -s', operands: 0 },
  rg: {
    deny: '--pre --hostname-bin -z --search-zip',
    flags: '-c -F -H -i -l -L -n -N -o -P -q -s -S -u -U -v -w -x --files --hidden --no-heading --no-ignore',
    valued: '-A -B -C -e --regexp -f -g --glob --iglob -m -M -r -t --type -T',
    endsAtDashes: true,
  },
  sed: {
    flags: '-n --quiet --silent -E -r --regexp-extended -s --separate -u --unbuffered -z --null-data',
    valued: '-e --expression',
    language: 'sed',
  },
  set: { flags: '-e -u -x', valued: '-o', operand: /^\+[eux]+$/ },
  sort: {
    flags:
      '-b -c -C -d -f -g -h -i -M -m -n -R -r -s -u -V -z --check --general-numeric-sort --human-numeric-sort ' +
      '--ignore-case --ignore-leading-blanks --numeric-sort --reverse --stable --unique --version-sort --zero-terminated',
    valued: '-k --key -t --field-separator -S --buffer-size --sort --parallel',
  },
  // -R writes a 00Tree.html into each folder.
  tree: { deny: '-o --output -R' },
  xxd: { flags: '-a -b -e -i -p -ps -r -u', valued: '-c -g -l -s', withoutClusters: true, inOrder: true, operands: 1 },
  // The second operand is the output file; on BSD even if it looks like an option.
  uniq: {
    flags: '-c --count -d --repeated -D -i --ignore-case -u --unique -z --zero-terminated',
    valued: '-f --skip-fields -s --skip-chars -w --check-chars',
    inOrder: true,
    operands: 1,
  },

  'go doc': { singleDash: '-all -c -cmd -short -src -u' },
  'go env': { singleDash: '-json -changed' },
  'go version': { singleDash: '-m -v' },
  'npm list': NPM_LISTING,
  'npm ls': NPM_LISTING,
  'npm prefix': { flags: '-g --global', operands: 0 },
  'npm root': { flags: '-g --global', operands: 0 },
  'pip freeze': PIP_LISTING,
  'pip list': PIP_LISTING,
  'pip show': PIP_LISTING,
  'pip3 freeze': PIP_LISTING,
  'pip3 list': PIP_LISTING,
  'pip3 show': PIP_LISTING,
  'python -m json.tool': JSON_TOOL,
  'python3 -m json.tool': JSON_TOOL,

  git: { flags: '--version', operands: 0 },
  'git blame': GIT_DIFFS,
  'git branch': {
    flags: `${GIT_LISTING} -a --all -r --remotes -v --verbose -i --ignore-case --show-current --no-color --no-column`,
    valued: '--sort --format',
    attached: '--color --column --abbrev',
    operands: 0,
    listing: GIT_LISTING,
  },
  'git cat-file': { deny: '--textconv --filters' },
  'git check-attr': GIT_PLAIN,
  'git check-ignore': { ...GIT_PLAIN, endsAtDashes: true },
  'git cherry': GIT_PLAIN,
  'git config': { ...GIT_CONFIG, operands: 1, listing: GIT_GETTING, operand: /\./ },
  'git config get': { ...GIT_CONFIG, operands: 1 },
  'git config list': { ...GIT_CONFIG, operands: 0 },
  'git count-objects': GIT_PLAIN,
  'git describe': GIT_PLAIN,
  'git diff': { ...GIT_DIFFS, endsAtDashes: true },
  'git diff-files': GIT_DIFFS,
  'git diff-index': GIT_DIFFS,
  'git diff-tree': GIT_DIFFS,
  'git for-each-ref': GIT_PLAIN,
  'git grep': { deny: '-O --open-files-in-pager --textconv', flags: '-i -l -n -w -E -F --text', endsAtDashes: true },
  'git log': { ...GIT_DIFFS, endsAtDashes: true },
  'git ls-files': { ...GIT_PLAIN, endsAtDashes: true },
  'git ls-tree': { ...GIT_PLAIN, endsAtDashes: true },
  'git merge-base': GIT_PLAIN,
  'git name-rev': GIT_PLAIN,
  'git range-diff': GIT_DIFFS,
  'git reflog': {
    flags: `${DIGITS} --all --oneline`,
    valued: '-n',
    attached: '--date --format --pretty',
    operand: /^HEAD/,
  },
  'git reflog show': GIT_DIFFS,
  'git remote': { flags: '-v --verbose', operands: 0 },
  'git remote get-url': { flags: '--push --all', operands: 1 },
  'git rev-list': GIT_DIFFS,
  'git rev-parse': GIT_PLAIN,
  'git shortlog': GIT_DIFFS,
  'git show': { ...GIT_DIFFS, endsAtDashes: true },
  'git show-branch': GIT_PLAIN,
  'git show-ref': GIT_PLAIN,
  'git stash list': GIT_DIFFS,
  'git stash show': GIT_DIFFS,
  'git status': { ...GIT_PLAIN, endsAtDashes: true },
  'git submodule status': { flags: '--cached --recursive' },
  'git symbolic-ref': { flags: '-q --quiet --short', operands: 1 },
  'git tag': {
    flags: `${GIT_LISTING} -i --ignore-case --no-column`,
    valued: '--sort --format',
    attached: '-n --color --column',
    operands: 0,
    listing: GIT_LISTING,
  },
  'git version': { operands: 0 },
  'git worktree list': { flags: '--porcelain -v --verbose -z', operands: 0 },
};
