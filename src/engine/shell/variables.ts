// Which variables a line may set without changing what its programs do.
import { inList } from './arg.ts';
import { excerpt } from './limits.ts';

/** Names that bash or zsh give a meaning to, or that are commonly in the environment, where a new value reaches programs. */
const STEERING =
  '_ ARGC ARGV0 BAUD BROWSER CC CI COLUMNS COPROC CXX DIRSTACK DIRSTACKSIZE DISPLAY EDITOR EGID EMACS ENV ERRNO EUID EXECIGNORE ' +
  'FCEDIT FIGNORE GID GLOBIGNORE GLOBSORT GROUPS HOME HOST HOSTFILE HOSTNAME IFS IGNOREEOF INPUTRC KEYTIMEOUT KUBECONFIG LANG ' +
  'LANGUAGE LINENO LINES LISTMAX LOGCHECK LOGNAME MAGIC MAIL MAILCHECK MAPFILE NULLCMD OLDPWD OPTARG OPTERR OPTIND PERIOD ' +
  'PIPESTATUS POSIXLY_CORRECT PPID PWD RANDOM READNULLCMD REPLY REPORTMEMORY REPORTTIME SAVEHIST SECONDS SHELL SHELLOPTS SHLVL SRANDOM STTY ' +
  'TEMP TIMEFMT TIMEFORMAT TMOUT TMPDIR TMPPREFIX TTYIDLE TZ UID USER USERNAME VISUAL ZDOTDIR ' +
  'aliases argv auto_resume builtins commands dirstack fignore functions galiases histchars match mbegin mend nameddirs options ' +
  'pipestatus prompt psvar reply saliases signals watch';
const STEERING_FAMILY =
  /^(?:BASH|BYLAW_|COMP_|DYLD_|EPOCH|FUNC|GCONV|GH_|GIT|GLAB_|GO[A-Z0-9]*$|CGO_|GREP_|HIST|JAVA_|_JAVA|JDK_|JQ_|LC_|LD_|LESS|MALLOC|NODE_|NPM_|PERL|PI_CODING_|PIP_|PROMPT|R?PS\d|PYTHON|RIPGREP|RUBY|RUST|CARGO_|SSH_|SSL_|TERM|TRY_BLOCK|XDG_|ZLE_|ZSH|p?npm_|zsh_|dis_)|^(?:f|cd|man|mail|module_)?path$|^(?:[A-Z]+|MODULE_|PKG_CONFIG_|\w*LIBRARY_)PATH$|^PATH$|(?:PAGER|_PROXY|_proxy|_HOME|_OPTS|_OPTIONS|_CONFIG|_CONFIG_DIR|_VERSION|ENV_ROOT|_functions)$/;

/** Why a line may not set this variable in the shell itself. Unless it is exported, no program sees any other. */
export function whyUnsafeVariable(name: string): string | undefined {
  // The usual loop variable, without compiling the regexes.
  if (name.length === 1 && name.toLowerCase() !== name.toUpperCase()) return undefined;
  if (/^[A-Za-z_]\w*$/.test(name) && !inList(STEERING, name) && !STEERING_FAMILY.test(name)) return undefined;
  return `it sets the variable ${excerpt(name)}, which may change what later commands do; use a name such as f or line`;
}

/** Why a line may not hand `NAME=value` to a program. Only what changes the look of its output is harmless. */
export function whyUnsafeEnvironment(assignment: string): string | undefined {
  const harmless = /^(?:(?:LC_[A-Z]+|LANG|NO_COLOR)=[\w.-]*|TZ=[\w/+-]*|COLUMNS=\d+|(?:GIT_|GH_)?PAGER=(?:cat)?)$/;
  if (harmless.test(assignment)) return undefined;
  return `it sets the variable ${excerpt(assignment.split('=', 1)[0] ?? '')}`;
}
