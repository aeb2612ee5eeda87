// What each program does to its operands, and when it only reads. GNU and BSD spellings together.
import type { AllowList, DenyList, Operands, Program } from './program.ts';

const HARMLESS: Program = { readOnly: 'always' };
const VERSIONED: Program = { version: '--version' };

/** A program that reads every operand and that no argument can make write or execute. */
function reader(valued?: string, others?: Operands): Program {
  return { readOnly: 'always', files: { use: 'read', valued, ...others } };
}

const GREP: Operands = {
  use: 'read',
  firstUnless: '-e --regexp -f --file',
  valued:
    '-A -B -C -d -D -e -m --after-context --before-context --binary-files --context --devices --directories --exclude ' +
    '--exclude-dir --group-separator --include --include-dir --label --max-count --max-depth --regexp --threads',
  reads: '-f --file --exclude-from',
  globs: '--include',
};
const AWK: Program = {
  files: {
    use: 'read',
    firstUnless: '-f --file -e --source -E --exec',
    valued: '-e -F -i -l -v --assign --field-separator --include --load --source',
    reads: '-f --file -E --exec',
    editing: '-i --include',
    inOrder: true,
  },
  readOnly: { valued: '-F -v', inOrder: true, language: 'awk' },
};
const SED: Operands = {
  use: 'read',
  firstUnless: '-e --expression -f --file',
  valued: '-e --expression --line-length',
  maybeValued: '-l',
  attached: '-i -I --in-place',
  reads: '-f --file',
  editing: '-i -I --in-place',
  abbreviates: true,
};
const OWNER: Program = {
  files: { use: 'edit', firstUnless: '--reference', valued: '--from --reference', recursive: '-R --recursive' },
};
const TO_FOLDER = '-t --target-directory --suffix';
const SOURCE: Program = { files: { use: 'read', inOrder: true } };
/** zsh evaluates the operand as arithmetic. */
const COUNTED: Program = { readOnly: { operand: '^\\d+$' } };

const NPM_LISTING: Program = {
  readOnly: { flags: '-a --all -g --global --json -l --long -p --parseable', valued: '--depth --omit' },
};
const NPM_FOLDER: Program = { readOnly: { flags: '-g --global', operands: 0 } };
const PIP_LISTING: Program = {
  readOnly: { flags: '-f --files -v --verbose -e --editable --user', valued: '--format' },
};
const JSON_TOOL: Program = {
  readOnly: { flags: '--sort-keys --compact --json-lines --no-ensure-ascii', valued: '--indent', operands: 1 },
};

const DIGITS = '-0 -1 -2 -3 -4 -5 -6 -7 -8 -9';
const GIT_DIFFS: DenyList = {
  deny: '--output --ext-diff --textconv',
  flags: `${DIGITS} -p -w --all --cached --follow --graph --name-only --name-status --no-merges --numstat --oneline --patch --staged --stat --text`,
};
const GIT_PLAIN: DenyList = { deny: '--output' };
const GIT_SHOWING: Operands = {
  use: 'read',
  valued: '-G -I -L -n -O -S --author --committer --grep',
  attached: '-U',
  reading: '-p -u -U --patch --unified',
  inert: '-s --name-only --name-status --no-patch --numstat --quiet --raw --shortstat --stat',
  writes: '--output',
};
const GIT_LISTING = '-l --list --contains --no-contains --merged --no-merged --points-at';
const GIT_GETTING = '--get --get-all --get-regexp';
const GIT_CONFIG: AllowList = {
  flags: `${GIT_GETTING} -l --list --all --global --system --local --worktree --show-origin --show-scope --name-only -z --null --bool --int`,
  valued: '-f --file --type --default',
  inOrder: true,
};

/** Keys are a program and its subcommands; the longest that fits is used. `find` has a grammar of its own, in find.ts. */
export const PROGRAMS: Readonly<Record<string, Program>> = {
  // The shell's own commands. builtins.ts denies the ways in which printf, read and test set variables.
  '.': SOURCE,
  ':': HARMLESS,
  '[': HARMLESS,
  break: COUNTED,
  cd: HARMLESS,
  // It gets here only with -v or -V; otherwise it is a wrapper.
  command: HARMLESS,
  continue: COUNTED,
  echo: HARMLESS,
  exit: COUNTED,
  false: HARMLESS,
  popd: HARMLESS,
  printf: HARMLESS,
  pushd: HARMLESS,
  pwd: HARMLESS,
  read: HARMLESS,
  set: { readOnly: { flags: '-e -u -x', valued: '-o', operand: '^\\+[eux]+$' } },
  source: SOURCE,
  test: HARMLESS,
  true: HARMLESS,
  type: HARMLESS,

  // Programs that show no content of a file.
  basename: HARMLESS,
  date: {
    readOnly: {
      flags: '-u --utc -R --rfc-email',
      valued: '-d --date -r --reference --rfc-3339 -v',
      attached: '-I --iso-8601',
      operand: '^\\+',
    },
  },
  df: HARMLESS,
  dirname: HARMLESS,
  du: HARMLESS,
  env: { readOnly: { flags: '-0 --null', operands: 0 } },
  expr: HARMLESS,
  file: { readOnly: { flags: '-b --brief -i -I --mime --mime-type --mime-encoding -k -L --dereference -h -N -s -0' } },
  free: HARMLESS,
  getconf: HARMLESS,
  groups: HARMLESS,
  hostname: { readOnly: { flags: '-f -s', operands: 0 } },
  id: HARMLESS,
  locale: HARMLESS,
  ls: HARMLESS,
  nproc: HARMLESS,
  numfmt: HARMLESS,
  pgrep: HARMLESS,
  printenv: HARMLESS,
  ps: HARMLESS,
  readlink: HARMLESS,
  realpath: HARMLESS,
  seq: HARMLESS,
  sleep: HARMLESS,
  stat: HARMLESS,
  sw_vers: HARMLESS,
  tr: HARMLESS,
  // -R writes a 00Tree.html into each folder.
  tree: { files: { valued: '-H -I -L -P -T', writes: '-o' }, readOnly: { deny: '-o --output -R' } },
  uname: HARMLESS,
  uptime: HARMLESS,
  whereis: HARMLESS,
  which: HARMLESS,
  whoami: HARMLESS,

  // Programs that read files.
  awk: AWK,
  base64: {
    files: { use: 'read', valued: '--break', reads: '-i --input', writes: '-o --output' },
    readOnly: { flags: '-d -D --decode', valued: '-b -i -w --wrap', operands: 1 },
  },
  bat: {
    files: {
      use: 'read',
      valued: '-H -l -m -r --color --file-name --highlight-line --language --line-range --paging --style --theme',
    },
  },
  cat: reader(),
  cksum: reader('-a -l -o --algorithm --length'),
  cmp: reader('-i -n --bytes --ignore-initial'),
  column: reader('-c -H -l -N -o -R -s -W --output-separator --separator --table-columns'),
  comm: reader('--output-delimiter'),
  cut: reader('-b -c -d -f --bytes --characters --delimiter --fields --output-delimiter'),
  diff: reader(
    '-C -D -F -I -L -S -U -W -x --changed-group-format --exclude --ifdef --ignore-matching-lines --label ' +
      '--show-function-line --starting-file --tabsize --width',
    { reads: '-X --exclude-from --from-file --to-file', abbreviates: true },
  ),
  egrep: { files: GREP, readOnly: 'always' },
  expand: reader('-t --tabs'),
  fgrep: { files: GREP, readOnly: 'always' },
  fmt: reader('-d -g -l -w --goal --prefix --width', { maybeValued: '-p -t' }),
  fold: reader('-w --width'),
  gawk: AWK,
  grep: { files: GREP, readOnly: 'always' },
  gsed: { files: SED },
  head: reader('-c -n --bytes --lines'),
  hexdump: reader('-e -n -s --format --length --skip', { reads: '-f --format-file' }),
  join: reader('-1 -2 -e -j -o -t -v', { maybeValued: '-a' }),
  jq: { files: { use: 'read', firstUnless: '-f --from-file', valued: '-L --indent' }, readOnly: 'always' },
  less: { files: { use: 'read', valued: '-p -P -x', writes: '-o -O' } },
  mawk: { files: AWK.files },
  md5: reader('-c -s --check --string'),
  md5sum: reader(),
  more: { files: { use: 'read', valued: '-n' } },
  nl: reader('-b -d -f -h -i -l -n -s -v -w'),
  od: reader('-A -j -N -S -t'),
  paste: reader('-d --delimiters'),
  rev: reader(),
  rg: {
    files: {
      ...GREP,
      valued:
        `${GREP.valued} -E -j --color --colors --context-separator --encoding --engine --max-columns ` +
        '--max-filesize --pre --pre-glob --replace --sort --sortr --type-add --type-not',
      reads: '-f --file --ignore-file',
      globs: '-g --glob --iglob',
      inert: '--files',
    },
    readOnly: {
      deny: '--pre --hostname-bin -z --search-zip',
      flags: '-c -F -H -i -l -L -n -N -o -P -q -s -S -u -U -v -w -x --files --hidden --no-heading --no-ignore',
      valued: '-A -B -C -e --regexp -f -g --glob --iglob -m -M -r -t --type -T',
      endsAtDashes: true,
    },
  },
  sed: {
    files: SED,
    readOnly: {
      flags: '-n --quiet --silent -E -r --regexp-extended -s --separate -u --unbuffered -z --null-data',
      valued: '-e --expression',
      language: 'sed',
    },
  },
  sha1sum: reader(),
  sha256sum: reader(),
  sha512sum: reader(),
  shasum: reader('-a --algorithm'),
  sort: {
    files: {
      use: 'read',
      valued: '-T --batch-size --compress-program --temporary-directory',
      reads: '--files0-from --random-source',
      writes: '-o --output',
      abbreviates: true,
    },
    readOnly: {
      flags:
        '-b -c -C -d -f -g -h -i -M -m -n -R -r -s -u -V -z --check --general-numeric-sort --human-numeric-sort ' +
        '--ignore-case --ignore-leading-blanks --numeric-sort --reverse --stable --unique --version-sort --zero-terminated',
      valued: '-k --key -t --field-separator -S --buffer-size --sort --parallel',
    },
  },
  strings: reader('-e -n -s -t -T'),
  tac: reader('-s --separator'),
  tail: reader('-b -c -n -s --bytes --lines --pid --sleep-interval'),
  uniq: {
    files: { use: 'read', writesSecond: true },
    // The second operand is the output file; on BSD even if it looks like an option.
    readOnly: {
      flags: '-c --count -d --repeated -D -i --ignore-case -u --unique -z --zero-terminated',
      valued: '-f --skip-fields -s --skip-chars -w --check-chars',
      inOrder: true,
      operands: 1,
    },
  },
  wc: reader(undefined, { reads: '--files0-from' }),
  xxd: {
    files: { use: 'read', valued: '-cols -len -n -o -R -seek', withoutClusters: true, writesSecond: true },
    readOnly: {
      flags: '-a -b -e -i -p -ps -r -u',
      valued: '-c -g -l -s',
      withoutClusters: true,
      inOrder: true,
      operands: 1,
    },
  },
  yq: {
    files: {
      use: 'read',
      firstUnless: '--expression --from-file',
      valued: '-f -I -o -p --expression --front-matter --indent --input-format --output-format',
      reads: '--from-file',
      editing: '-i --inplace --in-place',
    },
  },
  zcat: { files: { use: 'read' } },
  zgrep: { files: GREP },

  // Programs that change files.
  chgrp: OWNER,
  chmod: OWNER,
  chown: OWNER,
  cp: { files: { use: 'copy', valued: TO_FOLDER, maybeValued: '-S', abbreviates: true } },
  curl: {
    files: {
      valued: '-A -b -C -e -E -m -r -u -U -w -x -X -y -Y -z',
      downloading: '-O --remote-name --remote-name-all',
      folder: '--output-dir',
      reads: '-K -T --config --upload-file',
      readsAfterAt: '-d -F -H --data --data-ascii --data-binary --data-urlencode --form --header --json',
      writes: '-c -D -o --cookie-jar --dump-header --output --stderr --trace --trace-ascii',
    },
    version: '--version',
  },
  dd: { files: { reads: 'if', writes: 'of' } },
  install: {
    files: {
      use: 'copy',
      valued: `${TO_FOLDER} -B -f -g -h -l -m -N -o --group --mode --owner`,
      maybeValued: '-D -S -T',
      writes: '-M',
      editing: '-d --directory',
    },
  },
  ln: { files: { use: 'link', valued: `${TO_FOLDER} -S`, abbreviates: true } },
  mkdir: { files: { use: 'edit', valued: '-m --mode' } },
  mv: { files: { use: 'move', valued: `${TO_FOLDER} -S`, abbreviates: true } },
  perl: {
    files: {
      firstUnless: '-e -E',
      valued: '-e -E -I',
      attached: '-i -M -m -F',
      editing: '-i',
      reading: '-n -p',
      inOrder: true,
    },
    version: '--version -v',
  },
  rm: { files: { use: 'edit', recursive: '-r -R --recursive' } },
  rmdir: { files: { use: 'edit' } },
  shred: { files: { use: 'edit', valued: '-n -s --iterations --size' } },
  sponge: { files: { use: 'edit' } },
  tee: { files: { use: 'edit' } },
  touch: { files: { use: 'edit', valued: '-A -d -r -t --date --reference --time' } },
  truncate: { files: { use: 'edit', valued: '-l -r -s --reference --size', maybeValued: '-o' } },
  unlink: { files: { use: 'edit' } },
  wget: {
    files: {
      use: 'download',
      inert: '-O --output-document --spider',
      folder: '-P --directory-prefix',
      valued: '-A -B -D -e -I -l -Q -R -t -T -U -w -X',
      reads: '-i --body-file --input-file --post-file',
      writes: '-a -o -O --append-output --output-document --output-file --save-cookies',
    },
  },

  // Toolchains. yarn, pnpm, mvn and gradle run something of the project's even to print their version.
  bash: VERSIONED,
  bun: { version: '--version -v' },
  cargo: { version: '--version -V' },
  cc: VERSIONED,
  clang: VERSIONED,
  cmake: VERSIONED,
  deno: VERSIONED,
  docker: VERSIONED,
  'g++': VERSIONED,
  gcc: VERSIONED,
  gem: VERSIONED,
  gh: VERSIONED,
  'go doc': { readOnly: { singleDash: '-all -c -cmd -short -src -u' } },
  'go env': { readOnly: { singleDash: '-json -changed' } },
  'go version': { readOnly: { singleDash: '-m -v' } },
  java: { version: '--version -version' },
  javac: { version: '--version -version' },
  make: VERSIONED,
  node: { version: '--version -v' },
  npm: { version: '--version -v' },
  'npm list': NPM_LISTING,
  'npm ls': NPM_LISTING,
  'npm prefix': NPM_FOLDER,
  'npm root': NPM_FOLDER,
  php: { version: '--version -v' },
  pip: { version: '--version -V' },
  'pip freeze': PIP_LISTING,
  'pip list': PIP_LISTING,
  'pip show': PIP_LISTING,
  pip3: { version: '--version -V' },
  'pip3 freeze': PIP_LISTING,
  'pip3 list': PIP_LISTING,
  'pip3 show': PIP_LISTING,
  psql: VERSIONED,
  python: { version: '--version -V' },
  'python -m json.tool': JSON_TOOL,
  python3: { version: '--version -V' },
  'python3 -m json.tool': JSON_TOOL,
  ruby: { version: '--version -v' },
  rustc: { version: '--version -V' },
  rustup: VERSIONED,
  swift: VERSIONED,
  uv: { version: '--version -V' },
  zsh: VERSIONED,

  git: { readOnly: { flags: '--version', operands: 0 } },
  'git blame': {
    files: { use: 'read', valued: '-L -S --ignore-rev', reads: '--contents', writes: '--output' },
    readOnly: GIT_DIFFS,
  },
  'git branch': {
    files: { valued: '-u' },
    readOnly: {
      flags: `${GIT_LISTING} -a --all -r --remotes -v --verbose -i --ignore-case --show-current --no-color --no-column`,
      valued: '--sort --format',
      attached: '--color --column --abbrev',
      operands: 0,
      listing: GIT_LISTING,
    },
  },
  'git cat-file': { files: { use: 'read', inert: '-e -s -t' }, readOnly: { deny: '--textconv --filters' } },
  'git check-attr': { readOnly: GIT_PLAIN },
  'git check-ignore': { readOnly: { ...GIT_PLAIN, endsAtDashes: true } },
  'git checkout': {
    files: {
      use: 'remove',
      valued: '-b -B -U --conflict --inter-hunk-context --orphan --unified',
      inert: '-b -B --orphan',
    },
  },
  'git cherry': { readOnly: GIT_PLAIN },
  'git clean': { files: { use: 'remove', valued: '-e --exclude', inert: '-n --dry-run' } },
  'git commit': { files: { valued: '-c -C -F -m -t --author --date --file --message --trailer', attached: '-S -u' } },
  'git config': { readOnly: { ...GIT_CONFIG, operands: 1, listing: GIT_GETTING, operand: '\\.' } },
  'git config get': { readOnly: { ...GIT_CONFIG, operands: 1 } },
  'git config list': { readOnly: { ...GIT_CONFIG, operands: 0 } },
  'git count-objects': { readOnly: GIT_PLAIN },
  'git describe': { readOnly: GIT_PLAIN },
  'git diff': { files: GIT_SHOWING, readOnly: { ...GIT_DIFFS, endsAtDashes: true } },
  'git diff-files': { readOnly: GIT_DIFFS },
  'git diff-index': { readOnly: GIT_DIFFS },
  'git diff-tree': { readOnly: GIT_DIFFS },
  'git for-each-ref': { readOnly: GIT_PLAIN },
  'git grep': {
    files: GREP,
    readOnly: { deny: '-O --open-files-in-pager --textconv', flags: '-i -l -n -w -E -F --text', endsAtDashes: true },
  },
  'git log': { files: { ...GIT_SHOWING, use: undefined }, readOnly: { ...GIT_DIFFS, endsAtDashes: true } },
  'git ls-files': { readOnly: { ...GIT_PLAIN, endsAtDashes: true } },
  'git ls-tree': { readOnly: { ...GIT_PLAIN, endsAtDashes: true } },
  'git merge': { files: { valued: '-F -m -s -X --message', attached: '-S' } },
  'git merge-base': { readOnly: GIT_PLAIN },
  'git mv': { files: { use: 'move', inert: '-n --dry-run' } },
  'git name-rev': { readOnly: GIT_PLAIN },
  'git push': { files: { valued: '-o --push-option' } },
  'git range-diff': { readOnly: GIT_DIFFS },
  'git rebase': { files: { valued: '-C -s -x -X --exec --onto', attached: '-S' } },
  'git reflog': {
    readOnly: {
      flags: `${DIGITS} --all --oneline`,
      valued: '-n',
      attached: '--date --format --pretty',
      operand: '^HEAD',
    },
  },
  'git reflog show': { readOnly: GIT_DIFFS },
  'git remote': { readOnly: { flags: '-v --verbose', operands: 0 } },
  'git remote get-url': { readOnly: { flags: '--push --all', operands: 1 } },
  'git reset': { files: {} },
  'git restore': {
    files: { use: 'remove', valued: '-s --conflict --source', inert: '-S --staged', editing: '-W --worktree' },
  },
  'git rev-list': { readOnly: GIT_DIFFS },
  'git rev-parse': { readOnly: GIT_PLAIN },
  'git rm': { files: { use: 'remove', inert: '-n --dry-run --cached' } },
  'git shortlog': { readOnly: GIT_DIFFS },
  'git show': { files: GIT_SHOWING, readOnly: { ...GIT_DIFFS, endsAtDashes: true } },
  'git show-branch': { readOnly: GIT_PLAIN },
  'git show-ref': { readOnly: GIT_PLAIN },
  'git stash': { files: { valued: '-m --message' } },
  'git stash list': { readOnly: GIT_DIFFS },
  'git stash show': { readOnly: GIT_DIFFS },
  'git status': { readOnly: { ...GIT_PLAIN, endsAtDashes: true } },
  'git submodule status': { readOnly: { flags: '--cached --recursive' } },
  'git switch': { files: { valued: '-c -C --create --force-create --orphan' } },
  'git symbolic-ref': { readOnly: { flags: '-q --quiet --short', operands: 1 } },
  'git tag': {
    files: { valued: '-F -m -u --message', attached: '-n' },
    readOnly: {
      flags: `${GIT_LISTING} -i --ignore-case --no-column`,
      valued: '--sort --format',
      attached: '-n --color --column',
      operands: 0,
      listing: GIT_LISTING,
    },
  },
  'git version': { readOnly: { operands: 0 } },
  'git worktree': { files: { valued: '-b -B --reason' } },
  'git worktree list': { readOnly: { flags: '--porcelain -v --verbose -z', operands: 0 } },
};
