// Decides whether a command is in `group:forge-read`: the commands of gh, glab and tea that only read.
import { getOwn } from '../../util/data.ts';
import { type Arg, inList, trustedName } from './arg.ts';
import { excerpt } from './limits.ts';
import { findOption, parseOptions } from './options.ts';

export const FORGE_PROGRAMS = 'gh glab tea';

/** By program: each command, with its subcommands that only read. */
const READING: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  gh: {
    'agent-task': 'list view',
    alias: 'list ls',
    attestation: 'verify',
    auth: 'status',
    cache: 'list ls',
    codespace: 'list ls view',
    config: 'get list ls',
    discussion: 'list view',
    extension: 'list ls search',
    gist: 'list ls view',
    'gpg-key': 'list ls',
    issue: 'list ls status view',
    label: 'list ls',
    org: 'list ls',
    pr: 'checks diff list ls status view',
    project: 'field-list item-list list ls view',
    release: 'list ls verify verify-asset view',
    repo: 'list ls view',
    ruleset: 'check list ls view',
    run: 'list ls view watch',
    search: 'code commits issues prs repos',
    secret: 'list ls',
    'ssh-key': 'list ls',
    variable: 'get list ls',
    workflow: 'list ls view',
  },
  glab: {
    auth: 'status',
    ci: 'get list trace',
    incident: 'list ls view',
    issue: 'list ls view',
    label: 'get list ls',
    milestone: 'get list',
    mr: 'approvers diff issues list ls view',
    release: 'list ls view',
    repo: 'contributors list ls search view',
    schedule: 'list',
  },
};
const GH_ALIASES: Readonly<Record<string, string>> = {
  at: 'attestation',
  cs: 'codespace',
  ext: 'extension',
  rs: 'ruleset',
};

const TEA_ENTITIES =
  'issues issue i pulls pull pr labels label milestones milestone ms releases release r repos repo branches branch b ' +
  'organizations organization org notifications notification n times time t';

/** Why a command is not in `group:forge-read`, or nothing if it is. */
export function whyNotForgeRead([program, ...args]: readonly Arg[]): string | undefined {
  const name = program ? trustedName(program) : '';
  if (!inList(FORGE_PROGRAMS, name)) return `${excerpt(name)} is not gh, glab or tea`;
  if (args.length === 1 && inList('--version version --help -h help', args[0]?.text ?? '')) return undefined;
  if (name === 'tea') return whyTeaMayWrite(args);
  const [command, rest] = nextWord(args);
  const [subcommand, options] = nextWord(rest);
  const subcommands = getOwn(getOwn(READING, name) ?? {}, getOwn(GH_ALIASES, command) ?? command);
  const isKnown = subcommands !== undefined || command === 'api';
  const asksForHelp =
    rest.at(-1)?.text === '--help' && rest.slice(0, -1).every(({ text }) => /^[a-z][a-z-]*$/.test(text));
  if (isKnown && asksForHelp && rest.length <= 2 && subcommand !== 'exec') return undefined;
  if (command === 'api') return whyApiMayWrite(name, rest);
  if (name === 'gh' && command === 'status') return undefined;
  if (!inList(subcommands, subcommand)) {
    const nearest = subcommands ? `; these do: ${subcommands.replace(' ls', '').replaceAll(' ', ', ')}` : '';
    return `${excerpt(`${name} ${command} ${subcommand}`)} is not known to only read${nearest}`;
  }
  if (command === 'auth' && options.some((arg) => arg.mayBeOption || /^(?:-[a-z]*t|--show-token)/.test(arg.text))) {
    return `${name} auth status may print the token; leave out its options`;
  }
  if (options.some(({ text }) => text.startsWith('--with-variables'))) {
    return `${name} --with-variables may print secrets; leave it out`;
  }
  if (command === 'config' && options.some(({ kind, text }) => kind !== 'literal' || text.includes('token'))) {
    return `${name} config may print the token; name another key`;
  }
  // To `gh run list`, -w is the workflow. The letters before it are the flags that `view` and `list` may cluster.
  const web = command === 'run' && inList('list ls', subcommand) ? /^--web(?:=|$)/ : /^--web(?:=|$)|^-[cdvy]*w/;
  const browser = options.find(({ text }) => web.test(text));
  return browser && `${name} ${browser.text} starts a browser; leave it out`;
}

/** The next word after any `-R REPO`, and the words after it. An expansion gives no word. */
function nextWord(args: readonly Arg[]): [string, readonly Arg[]] {
  const { options, operands, ambiguous } = parseOptions(args, { valued: '-R --repo', inOrder: true });
  const [word, ...rest] = operands;
  const isSure = !ambiguous && options.every(({ known }) => known) && word?.kind === 'literal';
  return [isSure ? word.text : '', rest];
}

const FIELDS = '-f --raw-field -F --field';

function whyApiMayWrite(name: string, args: readonly Arg[]): string | undefined {
  const parsed = parseOptions(args, {
    flags: '-i --include --paginate --silent --slurp',
    valued: `${FIELDS} -X --method -H --header -q --jq -t --template -p --preview --cache`,
  });
  const { options, operands, ambiguous } = parsed;
  if (ambiguous)
    return `${excerpt(ambiguous.source)} could give ${name} api an option that writes; put it in double quotes, after the start of the path`;
  const unknown = options.find(({ known }) => !known);
  if (unknown) return `${name} api ${excerpt(unknown.name)} is not known to only read`;
  if (operands.some(({ text }) => /^\w+:\/\/(?!api\.github\.com\/)/.test(text)))
    return `${name} api is given a whole address; give it a path`;
  const valuesOf = (names: string): string[] =>
    options.filter((option) => inList(names, option.name)).map(({ value }) => value?.text ?? '');
  if (valuesOf('-H --header').some((header) => !/^(?:accept|x-github-api-version):/i.test(header))) {
    return `${name} api is given a header other than Accept`;
  }
  if (valuesOf('-F --field').some((field) => !/^[^=\0]+=(?![@\0])/.test(field)))
    return `${name} api -F may send a file; use -f`;
  const fields = valuesOf(FIELDS);
  if (operands[0]?.text === 'graphql') {
    const mayMutate = fields.some((field) => /^(?:query|[^=]*\0)/.test(field) && /mutation|\0/.test(field));
    if (mayMutate) return `${name} api graphql may be given a mutation; write the query out`;
    if (!findOption(parsed, '-X --method')) return undefined;
  }
  const method = findOption(parsed, '-X --method')?.value?.text ?? (fields.length > 0 ? 'POST' : 'GET');
  return /^(?:GET|HEAD)$/i.test(method) ? undefined : `${name} api sends a ${excerpt(method)}; only -X GET reads`;
}

/** An entity alone lists, and with a number shows one. */
function whyTeaMayWrite(args: readonly Arg[]): string | undefined {
  const { operands, options, ambiguous } = parseOptions(args, {
    flags: '--comments',
    valued: '-r --repo -l --login -R --remote -o --output -f --fields --state --limit -p --page',
  });
  const [entity = '', action] = operands.map(({ text }) => text);
  const isList = inList('list ls', args[1]?.text ?? '') && args[0]?.text === entity;
  const isPlain = !ambiguous && options.every(({ known }) => known) && operands.length <= 2;
  const shows = isPlain && (action === undefined || /^(?:\d+|list|ls)$/.test(action));
  if (inList(`${TEA_ENTITIES} whoami`, entity) && (isList || shows)) return undefined;
  return `${excerpt(`tea ${entity} ${action ?? ''}`)} is not known to only read; list and a number are`;
}
