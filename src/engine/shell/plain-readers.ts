/**
 * Programs that read every operand and that no argument can make write or execute, with their options that take a value.
 * Path rules and `group:inspect` both use this table.
 */
export const PLAIN_READERS: Readonly<Record<string, string>> = {
  cat: '',
  cksum: '-a -l -o --algorithm --length',
  cmp: '-i -n --bytes --ignore-initial',
  column: '-c -H -l -N -o -R -s -W --output-separator --separator --table-columns',
  comm: '--output-delimiter',
  cut: '-b -c -d -f --bytes --characters --delimiter --fields --output-delimiter',
  diff: '-C -D -F -I -L -S -U -W -x -X --exclude --ignore-matching-lines --label --show-function-line --width',
  expand: '-t --tabs',
  fmt: '-g -p -w --goal --prefix --width',
  fold: '-w --width',
  head: '-c -n --bytes --lines',
  hexdump: '-e -n -s --format --length --skip',
  join: '-1 -2 -a -e -j -o -t -v',
  md5: '-s',
  md5sum: '',
  nl: '-b -d -f -h -i -l -n -s -v -w',
  od: '-A -j -N -S -t',
  paste: '-d --delimiters',
  rev: '',
  sha1sum: '',
  sha256sum: '',
  sha512sum: '',
  shasum: '-a --algorithm',
  strings: '-e -n -s -t -T',
  tac: '-s --separator',
  tail: '-b -c -n -s --bytes --lines --pid --sleep-interval',
  wc: '',
};
