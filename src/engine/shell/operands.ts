// What programs do to their operands, and which of their options take a value. GNU and BSD spellings together.
import type { OptionSyntax } from './options.ts';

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
  /** Options with which it touches no operand. */
  inert?: string;
  /** Options whose value is a file that it reads, a glob of such files, or a file that it writes. */
  reads?: string;
  globs?: string;
  writes?: string;
  /** The second operand is its output. */
  writesSecond?: boolean;
};

/** Programs that read every operand, with their options that take a value. */
const READERS: Readonly<Record<string, string>> = {
  bat: '-l -r -H --language --line-range --style',
  cat: '',
  cksum: '-a',
  cmp: '-i -n',
  column: '-c -s -o -N',
  comm: '',
  cut: '-b -c -d -f --bytes --characters --delimiter --fields',
  diff: '-C -D -F -I -L -S -U -W -x --exclude --label --ignore-matching-lines',
  expand: '-t',
  fold: '-w',
  head: '-c -n --bytes --lines',
  hexdump: '-e -n -s',
  join: '-1 -2 -a -e -j -o -t -v',
  less: '-p -P -x',
  md5sum: '',
  more: '-n',
  nl: '-b -d -f -h -i -l -n -s -v -w',
  od: '-A -j -N -t',
  paste: '-d',
  rev: '',
  sha1sum: '',
  sha256sum: '',
  shasum: '-a',
  strings: '-e -n -t',
  tac: '-s',
  tail: '-b -c -n -s --bytes --lines --pid',
  wc: '',
  zcat: '',
};

const GREP: Operands = {
  use: 'read',
  firstUnless: '-e --regexp -f --file',
  valued:
    '-A -B -C -d -D -e -f -m --regexp --file --include --exclude --exclude-dir --max-count --context --after-context --before-context --label',
  reads: '-f --file',
  globs: '--include',
};
const AWK: Operands = {
  use: 'read',
  firstUnless: '-f --file -e --source',
  valued: '-F -v -f --file -e --source -i --include',
  reads: '-f --file',
  editing: '-i --include',
  inOrder: true,
};
const SED: Operands = {
  use: 'read',
  firstUnless: '-e --expression -f --file',
  valued: '-e --expression -f --file',
  attached: '-i -I --in-place',
  reads: '-f --file',
  editing: '-i -I --in-place',
  abbreviates: true,
};
const OWNER: Operands = { use: 'edit', firstUnless: '--reference', valued: '--reference' };
const TO_FOLDER = '-t --target-directory -S --suffix';
const SOURCE: Operands = { use: 'read', inOrder: true };
const GIT_SHOWING: Operands = { use: 'read', valued: '-S -G -L -n -O --output', attached: '-U', writes: '--output' };

/** Keys are a program, or `git` and a subcommand. An entry without `use` only tells values from flags. */
const OTHERS: Readonly<Record<string, Operands>> = {
  '.': SOURCE,
  source: SOURCE,
  awk: AWK,
  gawk: AWK,
  base64: { use: 'read', valued: '-w --wrap -b -o --output', writes: '-o --output' },
  egrep: GREP,
  fgrep: GREP,
  grep: GREP,
  jq: { use: 'read', firstUnless: '-f --from-file', valued: '-L --indent', inert: '--args --jsonargs' },
  rg: {
    ...GREP,
    valued: `${GREP.valued} -E -g -j -M -r -t -T --glob --iglob --type --type-not --replace --color --sort --max-depth`,
    globs: '-g --glob --iglob',
    inert: '--files',
  },
  sed: SED,
  gsed: SED,
  sort: { use: 'read', valued: '-k -o -S -t -T --key --output', writes: '-o --output', abbreviates: true },
  uniq: { use: 'read', valued: '-f -s -w', writesSecond: true },
  xxd: { use: 'read', valued: '-c -g -l -o -s', writesSecond: true },
  yq: { use: 'read', firstUnless: '--from-file', valued: '-o -p -I', editing: '-i --inplace' },

  chgrp: OWNER,
  chmod: OWNER,
  chown: OWNER,
  cp: { use: 'copy', valued: TO_FOLDER },
  install: { use: 'copy', valued: `${TO_FOLDER} -g -m -o --group --mode --owner`, editing: '-d --directory' },
  ln: { use: 'link', valued: TO_FOLDER },
  mkdir: { use: 'edit', valued: '-m --mode' },
  mv: { use: 'move', valued: TO_FOLDER },
  perl: { firstUnless: '-e -E', valued: '-e -E -I', attached: '-i -M -m -F', editing: '-i', inOrder: true },
  rm: { use: 'remove' },
  rmdir: { use: 'edit' },
  shred: { use: 'edit', valued: '-n -s --iterations --size' },
  tee: { use: 'edit' },
  touch: { use: 'edit', valued: '-A -d -r -t --date --reference' },
  truncate: { use: 'edit', valued: '-r -s --reference --size' },
  unlink: { use: 'edit' },
  curl: {
    valued: '-A -b -c -d -e -F -H -m -o -T -u -w -x -X --output --upload-file',
    reads: '-T --upload-file',
    writes: '-o --output',
  },
  wget: { valued: '-O -o -P -t -T -U --output-document', writes: '-O -o --output-document' },

  'git blame': GIT_SHOWING,
  'git branch': { valued: '-u' },
  'git cat-file': { use: 'read' },
  'git checkout': { use: 'remove', valued: '-b -B --orphan --conflict', inert: '-b -B --orphan' },
  'git clean': { use: 'remove', valued: '-e --exclude', inert: '-n --dry-run' },
  'git commit': { valued: '-c -C -F -m -t --message --file', attached: '-S -u' },
  'git diff': { ...GIT_SHOWING, inert: '--stat --numstat --name-only --name-status --quiet' },
  'git grep': GREP,
  'git log': { ...GIT_SHOWING, use: undefined },
  'git merge': { valued: '-F -m -s -X --message', attached: '-S' },
  'git mv': { use: 'move', inert: '-n --dry-run' },
  'git push': { valued: '-o --push-option' },
  'git rebase': { valued: '-s -x -X --exec', attached: '-S' },
  'git reset': {},
  'git restore': { use: 'remove', valued: '-s --source', inert: '-S --staged', editing: '-W --worktree' },
  'git rm': { use: 'remove', inert: '-n --dry-run --cached' },
  'git show': { ...GIT_SHOWING, inert: '--stat --numstat --name-only --name-status' },
  'git stash': { valued: '-m --message' },
  'git switch': { valued: '-c -C --create --force-create --orphan' },
  'git tag': { valued: '-F -m -u --message', attached: '-n' },
  'git worktree': { valued: '-b -B' },
};

/** The last word of each key whose entry can name a file. */
export function fileProgramNames(): string[] {
  const others = Object.entries(OTHERS).filter(([, { use, editing, writes }]) => use ?? editing ?? writes);
  return [...Object.keys(READERS), ...others.map(([key]) => key.replace('git ', ''))];
}

/** The entry for a command, and how many words its key has. */
export function operandsOf(name: string, subcommand: string | undefined): [Operands, number] | undefined {
  const key = name === 'git' ? `git ${subcommand}` : name;
  if (Object.hasOwn(READERS, key)) return [{ use: 'read', valued: READERS[key] }, 1];
  const entry = Object.hasOwn(OTHERS, key) ? OTHERS[key] : undefined;
  return entry && [entry, name === 'git' ? 2 : 1];
}
