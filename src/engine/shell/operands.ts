// What programs do to their operands, and which of their options take a value. GNU and BSD spellings together.
import { getOwn } from '../../util/data.ts';
import type { OptionSyntax } from './options.ts';
import { PLAIN_READERS } from './plain-readers.ts';

export type Operands = OptionSyntax & {
  /**
   * What happens to the operands. `remove` also changes what a folder contains.
   * `copy`, `move` and `link` write the last one, or a file inside it.
   */
  use?: 'read' | 'edit' | 'remove' | 'copy' | 'move' | 'link';
  /** The first operand is a pattern, a program or a mode, unless one of these options gives that. */
  firstUnless?: string;
  /** Options that make it edit its operands. */
  editing?: string;
  /** Options that make it read its operands. */
  reading?: string;
  /** Options with which it touches no operand, unless one of the two lists above says otherwise. */
  inert?: string;
  /** Options with which an edit also changes what a folder contains. */
  recursive?: string;
  /** Options whose value is a file that it reads, a glob of such files, or a file that it writes. */
  reads?: string;
  globs?: string;
  writes?: string;
  /** Options whose value names a file that it reads after an `@`. */
  readsAfterAt?: string;
  /** The second operand is its output. */
  writesSecond?: boolean;
};

const GREP: Operands = {
  use: 'read',
  firstUnless: '-e --regexp -f --file',
  valued:
    '-A -B -C -d -D -e -f -m --after-context --before-context --binary-files --context --devices --directories --exclude ' +
    '--exclude-dir --exclude-from --file --group-separator --include --label --max-count --max-depth --regexp --threads',
  reads: '-f --file',
  globs: '--include',
};
const AWK: Operands = {
  use: 'read',
  firstUnless: '-f --file -e --source -E --exec',
  valued: '-e -E -f -F -i -l -v --assign --exec --field-separator --file --include --load --source',
  reads: '-f --file -E --exec',
  editing: '-i --include',
  inOrder: true,
};
const SED: Operands = {
  use: 'read',
  firstUnless: '-e --expression -f --file',
  // BSD's -l takes no value.
  valued: '-e --expression -f --file --line-length',
  attached: '-i -I --in-place',
  reads: '-f --file',
  editing: '-i -I --in-place',
  abbreviates: true,
};
const OWNER: Operands = {
  use: 'edit',
  firstUnless: '--reference',
  valued: '--from --reference',
  recursive: '-R --recursive',
};
// For cp and install, GNU's -S takes a suffix and BSD's takes nothing, so it counts as a flag.
const TO_FOLDER = '-t --target-directory --suffix';
const SOURCE: Operands = { use: 'read', inOrder: true };
const PATCH = '-p -u -U --patch --unified';
const GIT_SHOWING: Operands = {
  use: 'read',
  valued: '-G -I -L -n -O -S --author --committer --grep --output',
  attached: '-U',
  reading: PATCH,
  inert: '-s --name-only --name-status --no-patch --numstat --quiet --raw --shortstat --stat',
  writes: '--output',
};
const CURL_SENDING = '-d -F -H --data --data-ascii --data-binary --data-urlencode --form --header --json';
const CURL_WRITING = '-c -D -o --cookie-jar --dump-header --output --stderr --trace --trace-ascii';
const WGET_WRITING = '-a -o -O --append-output --output-document --output-file --save-cookies';

/** Keys are a program, or `git` and a subcommand. An entry without `use` only tells values from flags. */
const OTHERS: Readonly<Record<string, Operands>> = {
  '.': SOURCE,
  source: SOURCE,
  awk: AWK,
  gawk: AWK,
  mawk: AWK,
  base64: { use: 'read', valued: '-b -o -w --break --input --output --wrap', reads: '--input', writes: '-o --output' },
  bat: {
    use: 'read',
    valued: '-H -l -m -r --color --file-name --highlight-line --language --line-range --paging --style --theme',
  },
  less: { use: 'read', valued: '-o -O -p -P -x', writes: '-o -O' },
  more: { use: 'read', valued: '-n' },
  zcat: { use: 'read' },
  egrep: GREP,
  fgrep: GREP,
  grep: GREP,
  zgrep: GREP,
  jq: { use: 'read', firstUnless: '-f --from-file', valued: '-L --indent' },
  rg: {
    ...GREP,
    valued:
      `${GREP.valued} -E -g -j -M -r -t -T --color --colors --context-separator --encoding --engine --glob --iglob ` +
      '--ignore-file --max-columns --max-filesize --pre --pre-glob --replace --sort --sortr --type --type-add --type-not',
    globs: '-g --glob --iglob',
    inert: '--files',
  },
  sed: SED,
  gsed: SED,
  sort: {
    use: 'read',
    valued: '-k -o -S -t -T --buffer-size --field-separator --key --output --parallel --sort --temporary-directory',
    writes: '-o --output',
    abbreviates: true,
  },
  tree: { valued: '-H -I -L -o -P -T', writes: '-o' },
  uniq: { use: 'read', valued: '-f -s -w --check-chars --skip-chars --skip-fields', writesSecond: true },
  xxd: { use: 'read', valued: '-c -cols -g -l -len -n -o -R -s -seek', withoutClusters: true, writesSecond: true },
  yq: {
    use: 'read',
    firstUnless: '--expression --from-file',
    valued: '-f -I -o -p --expression --from-file --front-matter --indent --input-format --output-format',
    reads: '--from-file',
    editing: '-i --inplace --in-place',
  },

  chgrp: OWNER,
  chmod: OWNER,
  chown: OWNER,
  cp: { use: 'copy', valued: TO_FOLDER, abbreviates: true },
  install: { use: 'copy', valued: `${TO_FOLDER} -B -f -g -m -o --group --mode --owner`, editing: '-d --directory' },
  ln: { use: 'link', valued: `${TO_FOLDER} -S`, abbreviates: true },
  mkdir: { use: 'edit', valued: '-m --mode' },
  mv: { use: 'move', valued: `${TO_FOLDER} -S`, abbreviates: true },
  perl: {
    firstUnless: '-e -E',
    valued: '-e -E -I',
    attached: '-i -M -m -F',
    editing: '-i',
    reading: '-n -p',
    inOrder: true,
  },
  rm: { use: 'edit', recursive: '-r -R --recursive' },
  rmdir: { use: 'edit' },
  shred: { use: 'edit', valued: '-n -s --iterations --size' },
  sponge: { use: 'edit' },
  tee: { use: 'edit' },
  touch: { use: 'edit', valued: '-A -d -r -t --date --reference --time' },
  truncate: { use: 'edit', valued: '-r -s --reference --size' },
  unlink: { use: 'edit' },
  curl: {
    valued: `${CURL_SENDING} ${CURL_WRITING} -A -b -C -e -E -K -m -r -T -u -U -w -x -X -y -Y -z --config --output-dir --upload-file`,
    reads: '-K -T --config --upload-file',
    readsAfterAt: CURL_SENDING,
    writes: CURL_WRITING,
  },
  wget: {
    valued: `${WGET_WRITING} -A -B -D -e -i -I -l -P -Q -R -t -T -U -w -X --body-file --input-file --post-file`,
    reads: '-i --body-file --input-file --post-file',
    writes: WGET_WRITING,
  },

  'git blame': {
    use: 'read',
    valued: '-L -S --contents --ignore-rev --output',
    reads: '--contents',
    writes: '--output',
  },
  'git branch': { valued: '-u' },
  'git cat-file': { use: 'read', inert: '-e -s -t' },
  'git checkout': {
    use: 'remove',
    valued: '-b -B -U --conflict --inter-hunk-context --orphan --unified',
    inert: '-b -B --orphan',
  },
  'git clean': { use: 'remove', valued: '-e --exclude', inert: '-n --dry-run' },
  'git commit': { valued: '-c -C -F -m -t --author --date --file --message --trailer', attached: '-S -u' },
  'git diff': GIT_SHOWING,
  'git grep': GREP,
  'git log': { ...GIT_SHOWING, use: undefined },
  'git merge': { valued: '-F -m -s -X --message', attached: '-S' },
  'git mv': { use: 'move', inert: '-n --dry-run' },
  'git push': { valued: '-o --push-option' },
  'git rebase': { valued: '-C -s -x -X --exec --onto', attached: '-S' },
  'git reset': {},
  'git restore': { use: 'remove', valued: '-s --conflict --source', inert: '-S --staged', editing: '-W --worktree' },
  'git rm': { use: 'remove', inert: '-n --dry-run --cached' },
  'git show': GIT_SHOWING,
  'git stash': { valued: '-m --message' },
  'git switch': { valued: '-c -C --create --force-create --orphan' },
  'git tag': { valued: '-F -m -u --message', attached: '-n' },
  'git worktree': { valued: '-b -B --reason' },
};

/** The last word of each key whose entry can name a file. */
export function fileProgramNames(): string[] {
  const others = Object.entries(OTHERS).filter(([, { use, editing, writes }]) => use ?? editing ?? writes);
  return [...Object.keys(PLAIN_READERS), ...others.map(([key]) => key.replace('git ', ''))];
}

/** The entry for a command, and how many words its key has. */
export function operandsOf(name: string, subcommand: string | undefined): [Operands, number] | undefined {
  const key = name === 'git' ? `git ${subcommand}` : name;
  const valued = getOwn(PLAIN_READERS, key);
  const entry: Operands | undefined = valued === undefined ? getOwn(OTHERS, key) : { use: 'read', valued };
  return entry && [entry, name === 'git' ? 2 : 1];
}
