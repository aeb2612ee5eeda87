import type { OptionSyntax } from './options.ts';

/** A program that runs the command in its remaining words. */
export type Wrapper = OptionSyntax & {
  /**
   * `tools` looks through every wrapper. `except` looks only through a `plain` one, may name an `opaque` one,
   * and never applies to a `privileged` one.
   */
  trust: 'plain' | 'opaque' | 'privileged';
  /** Listed options that make a plain wrapper opaque, as every option that is not listed does. */
  risky?: string;
  /** Operands that come before the command. */
  skip?: number;
  /** Options whose value is a script for a shell. */
  script?: string;
};

const SWITCH_USER: Wrapper = {
  trust: 'privileged',
  valued: '-c --command --session-command -g --group -G --supp-group -s --shell -u --user -w',
  script: '-c --command --session-command',
  inOrder: false,
};

/** GNU and BSD spellings together. A key may be two words. */
export const WRAPPERS: Readonly<Record<string, Wrapper>> = {
  builtin: { trust: 'plain' },
  command: { trust: 'plain', flags: '-p' },
  env: {
    trust: 'plain',
    flags: '-0 --null',
    valued: '-C --chdir -u --unset -S --split-string -P -a --argv0',
    risky: '-u --unset -S --split-string -P -a --argv0',
    final: '-S --split-string',
  },
  exec: { trust: 'plain', valued: '-a', risky: '-a' },
  nice: { trust: 'plain', flags: '-0 -1 -2 -3 -4 -5 -6 -7 -8 -9', valued: '-n --adjustment' },
  nohup: { trust: 'plain' },
  stdbuf: { trust: 'plain', valued: '-i --input -o --output -e --error' },
  time: {
    trust: 'plain',
    flags: '-p --portability -v --verbose -l',
    valued: '-f --format -o --output',
    risky: '-o --output',
  },
  timeout: {
    trust: 'plain',
    flags: '--foreground --preserve-status -v --verbose',
    valued: '-k --kill-after -s --signal',
    skip: 1,
  },
  watch: {
    trust: 'plain',
    flags: '-b --beep -c --color -e --errexit -g --chgexit -p --precise -t --no-title -w --no-wrap -x --exec',
    valued: '-n --interval -q --equexit',
    attached: '-d --differences',
  },
  xargs: {
    trust: 'plain',
    flags: '-0 --null -r --no-run-if-empty -t --verbose -x --exit',
    valued:
      '-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -R -s --max-chars -S --process-slot-var',
    attached: '-e --eof -i --replace -l --max-lines',
    risky: '-J --process-slot-var',
  },

  busybox: { trust: 'opaque' },
  caffeinate: { trust: 'opaque', valued: '-t -w' },
  chrt: { trust: 'opaque', skip: 1 },
  flock: { trust: 'opaque', valued: '-w --timeout -E --conflict-exit-code', skip: 1, script: '-c --command' },
  gtimeout: { trust: 'opaque', valued: '-k --kill-after -s --signal', skip: 1 },
  ionice: { trust: 'opaque', valued: '-c --class -n --classdata' },
  noglob: { trust: 'opaque' },
  script: { trust: 'opaque', valued: '-c --command', skip: 1, script: '-c --command' },
  setsid: { trust: 'opaque' },
  strace: { trust: 'opaque', valued: '-e -o -p -s -u -E -P' },
  taskset: { trust: 'opaque', skip: 1 },
  unbuffer: { trust: 'opaque' },
  npx: { trust: 'opaque', valued: '-p --package -c --call', script: '-c --call' },
  'bundle exec': { trust: 'opaque' },
  'pnpm exec': { trust: 'opaque' },
  'poetry run': { trust: 'opaque' },
  'uv run': {
    trust: 'opaque',
    valued: '-p --python --with --project --directory --package --extra --group --env-file',
  },

  chroot: { trust: 'privileged', valued: '--userspec --groups', skip: 1 },
  doas: { trust: 'privileged', valued: '-u -C -a' },
  pkexec: { trust: 'privileged', valued: '--user' },
  runuser: SWITCH_USER,
  su: SWITCH_USER,
  sudo: {
    trust: 'privileged',
    flags: '-i --login -s --shell',
    valued:
      '-C --close-from -D --chdir -g --group -h --host -p --prompt -R --chroot -r --role -T --command-timeout -t --type -U --other-user -u --user',
  },
};

/** What may stand between `git` and its subcommand. */
export const GIT_OPTIONS: Wrapper = {
  trust: 'plain',
  flags: '-P --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects --version',
  valued: '-C -c --config-env --git-dir --work-tree --namespace --super-prefix --attr-source',
  risky: '-c --config-env --git-dir --work-tree --namespace --super-prefix --attr-source',
};
