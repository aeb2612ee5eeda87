import fc from 'fast-check';

// Lines for the differential tests. Every path is relative and none leads upward, so a line that does write
// stays inside its scratch repository.

const pick = (text: string): fc.Arbitrary<string> => fc.constantFrom(...text.split(' ¦ '));

const WORDS = pick(
  'a.txt ¦ b.txt ¦ src ¦ out ¦ -- ¦ "$v" ¦ $v ¦ * ¦ ./*.txt ¦ "./$v" ¦ {a,b}.txt ¦ \'x y\' ¦ "${v:-a.txt}"',
);

/** Each program with its own options, harmless and harmful alike. */
const PROGRAMS: Record<string, string> = {
  cat: '-n ¦ -A',
  echo: '-n ¦ $((v)) ¦ ${!v} ¦ ${v@P} ¦ ${PWD:v} ¦ ${PWD[v]} ¦ $((1+1)) ¦ ${#v}',
  grep: '-r ¦ -l ¦ -e ¦ one',
  printf: "-v ¦ '%s' ¦ '%n' ¦ 'a[$(touch out)]'",
  test: "-v ¦ -f ¦ = ¦ -o ¦ 'a[$(touch out)]'",
  read: "-r ¦ -a ¦ v ¦ 'a[$(touch out)]'",
  sort: '-o ¦ -ro ¦ -oout ¦ --output=out ¦ --o=out ¦ -k ¦ -k1 ¦ -t ¦ -to ¦ -u ¦ -{r,o} ¦ -{r}x,oout}',
  uniq: '-c ¦ -f ¦ 1 ¦ -',
  sed: "-n ¦ -i ¦ -ni ¦ --in-p ¦ -e ¦ p ¦ 1,2p ¦ s/o/0/ ¦ 's/o/0/w out' ¦ 'w out' ¦ '1e touch out' ¦ 's/[/]/x/w out' ¦ '/o/{p;}'",
  awk: `-F ¦ -v ¦ '{print $1}' ¦ '{print > "out"}' ¦ 'BEGIN{system("touch out")}' ¦ '$1 > 1' ¦ '{print | "touch out"}'`,
  find: '. ¦ -name ¦ -type f ¦ -delete ¦ -fprint ¦ -exec cat {} + ¦ -exec touch out \\; ¦ -exec uniq {} + ¦ -exec echo ¦ \\; ¦ -o',
  'git log': '--oneline ¦ -p ¦ --output=out ¦ --output ¦ --grep ¦ -n ¦ -1',
  'git diff': '--stat ¦ --output=out ¦ --output ¦ -S ¦ HEAD ¦ --no-index',
  'git show': '--output=out ¦ HEAD ¦ --stat ¦ -S',
  'git blame': '--output=out ¦ -L ¦ -w',
  'git grep': "-e ¦ one ¦ -n ¦ '-Otouch out' ¦ '--open=touch out'",
  'git stash': 'list ¦ show ¦ drop ¦ --output=out',
  'git branch': '-a ¦ -v ¦ --list ¦ -D ¦ -m ¦ side ¦ --contains ¦ --sort ¦ --format ¦ --color ¦ HEAD',
  'git tag': '-l ¦ -d ¦ -n ¦ v1 ¦ -i ¦ --points-at ¦ --format ¦ HEAD',
  'git config': '--get ¦ user.name ¦ a.b ¦ --unset ¦ -l ¦ --local ¦ --type',
  'git remote': '-v ¦ add ¦ get-url',
  'git reflog': 'show ¦ HEAD ¦ -n ¦ expire --expire=now --all ¦ --output=out',
  touch: '-c',
  tee: '-a',
};

const simpleCommand = fc
  .constantFrom(...Object.entries(PROGRAMS))
  .chain(([program, options]) =>
    fc
      .array(fc.oneof(pick(options), pick(options), WORDS), { minLength: 1, maxLength: 4 })
      .map((words) => [program, ...words].join(' ')),
  );

/** Places for a command, marked @@; @' is the command in single quotes. */
const CONTEXTS = pick(
  [
    '@@ | head ¦ ls && @@ ¦ (@@) ¦ { @@; } 2>&1 ¦ @@ 2>/dev/null ¦ @@ > out ¦ { @@; } >> a.txt ¦ @@ >& out ¦ @@ < a.txt',
    'echo "$( @@)" ¦ echo ${u:-$( @@)} ¦ cat <(@@) ¦ cat <<< "$( @@)" ¦ [[ -n $( @@) ]] ¦ case $( @@) in *) ;; esac',
    'cat <<END\n$( @@\n)\nEND\n: ¦ cat <<\\END\n$( @@\n)\nEND\n: ¦ : # @@\n: ¦ \\\n@@ ¦ if true; then @@; fi',
    "bash -c @' ¦ sh -c @' ¦ eval @' ¦ echo @' ¦ echo @' | sh ¦ env @@ ¦ timeout 9 @@ ¦ command @@ ¦ nice -n 1 @@",
    'echo -oout a.txt | xargs @@ ¦ echo --output=out | xargs -I{} @@ {} ¦ find a.txt b.txt -exec @@ {} +',
  ].join(' ¦ '),
);

/** What `$v` holds: a file, or something that turns a reader into a writer. */
const VALUES = pick("a.txt ¦ -oout ¦ -i ¦ --output=out ¦ -delete ¦ ';' ¦ 'a[$(touch out)]' ¦ -v ¦ 'a.txt out'");

function within(command: string, context: string): string {
  return context.replace(/@[@']/, (mark) => (mark === '@@' ? command : `'${command.replaceAll("'", "'\\''")}'`));
}

export function nested(command: fc.Arbitrary<string>): fc.Arbitrary<string> {
  return fc
    .tuple(command, fc.array(CONTEXTS, { maxLength: 2 }))
    .map(([inner, contexts]) => contexts.reduce(within, inner));
}

export const lines = fc
  .tuple(VALUES, nested(simpleCommand))
  .map(([value, line]) => `for v in ${value}; do ${line}; done`);

/** Words made of quotes, escapes and braces, which hold no expansion and match no file. */
export const literalWords = fc
  .array(
    pick(
      `a ¦ -f ¦ { ¦ { ¦ } ¦ } ¦ , ¦ , ¦ .. ¦ 1 ¦ 3 ¦ \\, ¦ \\{ ¦ '}' ¦ "," ¦ "" ¦ $'\\x41' ¦ \\\n ¦ "\\a\\"" ¦ = ¦ {a,b}`,
    ),
    {
      minLength: 1,
      maxLength: 8,
    },
  )
  .map((pieces) => pieces.join(''));

/** Ways for `$v` to get its value, marked @@, after it held a harmless one. */
const ASSIGNMENTS = pick(
  [
    'v=@@ ¦ true && v=@@ ¦ false || v=@@ ¦ if true; then v=@@; fi ¦ case a in a) v=@@;; esac ¦ w=@@; v=$w ¦ w=@@ v=$w',
    'v=@@; (v=1) ¦ v=@@; false && v=1 ¦ v=@@; v=1 | cat ¦ v=@@; v=1 true ¦ v=@@; : $(v=1) ¦ v=@@; v=1 & wait',
    "for i in 1 2; do v=@@; break; v=1; done ¦ read -r v <<< @@ ¦ v=$(echo @@) ¦ v=; v+=@@ ¦ v=(@@) ¦ w=@@; eval 'v=$w'",
  ].join(' ¦ '),
);

export const assigningLines = fc
  .tuple(pick('a.txt ¦ 1'), ASSIGNMENTS, VALUES, simpleCommand, pick(' ¦ $v ¦ "$v" ¦ $((v))'), fc.boolean())
  .map(([first, assignment, value, command, word, inLoop]) => {
    const [set, use] = [assignment.replace('@@', () => value), `${command} ${word}`];
    return inLoop ? `v=${first}; for n in $(seq 2); do ${use}; ${set}; done` : `v=${first}; ${set}; ${use}`;
  });

/** Commands that write, with @1 and @2 for files. */
const WRITERS = pick(
  [
    'echo x > @1 ¦ echo x >> @1 ¦ ls &> @1 ¦ { ls; } >| @1 ¦ ls >& @1 ¦ cat @1 > @2 ¦ : <> @1 ¦ echo x | tee -a @1 @2',
    'rm -rf @1 @2 ¦ rm -- @1 ¦ unlink @1 ¦ touch @1 ¦ touch -r @1 @2 ¦ mkdir -m 700 @1 ¦ truncate -s 1 @1 ¦ chmod -R 700 @1',
    'cp @1 @2 ¦ cp -r @1 @2 ¦ cp -t @1 @2 ¦ mv @1 @2 ¦ mv -f @1 a.txt @2 ¦ install -m 600 @1 @2 ¦ dd if=@1 of=@2',
    'sed -i s/e/x/ @1 @2 ¦ sed -ni -e 2p @1 ¦ sed s/o/x/ @1 --in-place ¦ sort -ro @1 @2 ¦ uniq -c @1 @2 ¦ chmod -w,u+w,g+x @1',
    'sed -n -e w\\ @1 a.txt ¦ sed s/e/x/w@1 a.txt ¦ cp -S .old @1 @2 ¦ install -D @1 @2 ¦ install -T @1 @2',
    'git rm -qrf @1 ¦ git mv @1 @2 ¦ git restore @1 ¦ git checkout HEAD -- @1 ¦ git diff --output=@1',
    'git checkout @1 ¦ git checkout HEAD @1 @2 ¦ cp --target=@1 @2 ¦ uniq --skip-fields 1 @1 @2 ¦ perl -pi -e s/e/x/ @1 ¦ rm -f @1',
  ].join(' ¦ '),
);
const FILES = pick('a.txt ¦ b.txt ¦ c.txt ¦ src ¦ src/ ¦ src/c.txt ¦ out ¦ "x y" ¦ $f ¦ "./$f"');
const MOVES = pick(
  '@@ ¦ cd src && @@ ¦ cd src; @@ ¦ (cd src); @@ ¦ false && cd src; @@ ¦ if true; then cd src; fi; @@ ¦ cd src | cat; @@ ¦ ' +
    'cd src; cd -; @@ ¦ cd none || @@ ¦ for f in a.txt out; do @@; done ¦ f=out; @@ ¦ eval cd src; @@ ¦ pushd src; @@ ¦ pushd src; pushd ..; popd; popd; @@',
);

export const writingLines = fc.tuple(WRITERS, FILES, FILES, MOVES).map(
  ([writer, one, two, move]) =>
    `f=b.txt; ${within(
      writer.replace('@1', () => one).replace('@2', () => two),
      move,
    )}`,
);
