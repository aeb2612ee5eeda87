import type { Code } from '../diagnostics/catalogue.ts';
import type { Diagnostic } from '../diagnostics/types.ts';
import { formatDiagnostic } from '../report/diagnostics.ts';
import { type Paint, printable } from '../report/terminal.ts';
import { groupBy } from '../util/data.ts';
import { oneLine } from '../util/escape.ts';
import { count, listWords, shorten } from '../util/words.ts';
import type { Imported } from './index.ts';
import { yamlText } from './layout.ts';
import type { Suggestion } from './suggestions.ts';
import type { LeftOut } from './types.ts';

/** The most serious come last, where a terminal still shows them. Other codes go between the two lists. */
const FIRST: Code[] = ['unchecked-extra', 'repaired-yaml', 'linked-outside', 'copied-as-is'];
const LAST: Code[] = [
  'dead-hook',
  'dead-restriction',
  'not-loaded',
  'not-imported',
  'generated-folder',
  'possible-secret',
];

function rank({ code }: Diagnostic): number {
  return FIRST.includes(code) ? FIRST.indexOf(code) - FIRST.length : LAST.indexOf(code) + 1;
}

function groupsOf<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[][] {
  return [...groupBy(items, keyOf).values()];
}

/** A real folder repeats one mistake dozens of times. The first is shown whole, and each other gets a line. */
function formatGroup([first, ...rest]: Diagnostic[], paint: Paint): string {
  if (first === undefined) return '';
  const others = rest.map(({ file, line, column, message }) => {
    const detail = message === first.message ? '' : `: ${shorten(message, 300)}`;
    return printable(`  also ${oneLine(file)}:${line}:${column}${detail}`);
  });
  // A warning about a whole file has no line to show.
  return [formatDiagnostic(first, paint, first.sourceLine !== ''), ...others].join('\n');
}

export function formatWarnings(diagnostics: readonly Diagnostic[], paint: Paint): string {
  const ranked = diagnostics.toSorted((left, right) => rank(left) - rank(right));
  const groups = groupsOf(ranked, ({ code, hint }) => `${code} ${hint}`).map((group) => formatGroup(group, paint));
  const byCode = groupsOf(ranked.toReversed(), ({ code }) => code).map((group) => `${group.length} ${group[0]?.code}`);
  return `${[...groups, `${count(diagnostics.length, 'warning')}: ${byCode.join(', ')}.`].join('\n\n')}\n`;
}

/** One block that can be pasted whole. The policy has "agents" already, so what goes there is in comments. */
function suggestedBlock(suggestions: readonly Suggestion[]): string {
  const capabilities = suggestions.flatMap(({ name, why, capability }) => [
    `# ${oneLine(why)}`,
    ...yamlText({ [name]: capability })
      .trimEnd()
      .split('\n'),
  ]);
  const pairs = suggestions.flatMap(({ name, agents }) => agents.map((agent) => ({ agent, name })));
  const additions = [...groupBy(pairs, ({ agent }) => agent)].map(
    ([agent, group]) => `#   to ${oneLine(agent)}, add  cannot: [${group.map(({ name }) => name).join(', ')}]`,
  );
  return [
    'capabilities:',
    ...capabilities.map((line) => `  ${line}`),
    '# These stop nobody until you edit the entries under "agents":',
    ...additions,
  ].join('\n');
}

function formatSuggestions({ suggestions, isPlugin }: Imported, paint: Paint): string[] {
  if (suggestions.length === 0) return [];
  const paste = 'this block at the end of the policy, and add each "cannot" to its agent';
  return [
    ...(isPlugin
      ? [paint.bold(`Could be a capability. Paste ${paste}:`)]
      : [
          paint.bold('Could be a capability. First adopt the folder with "bylaw apply", as under "Next" below.'),
          `Then paste ${paste}. Apply again after that:`,
        ]),
    printable(suggestedBlock(suggestions)),
  ];
}

function formatLeftOut(leftOut: LeftOut[], paint: Paint): string {
  if (leftOut.length === 0) return 'Nothing was left out.';
  const groups = groupsOf(leftOut, ({ reason }) => reason).flatMap((group) => [
    `  ${group[0]?.reason}:`,
    ...group.map(({ path }) => `    ${path.replaceAll('\n', '␊')}`),
  ]);
  return [paint.bold('Left out. These stay where they are, unmanaged:'), ...groups.map(printable)].join('\n');
}

export interface Step {
  command: string;
  why: string;
}

export function formatSummary(imported: Imported, from: string, policy: string, next: Step[], paint: Paint): string {
  const { agents, skills, hooks, settings, files } = imported.counts;
  const amounts = Object.entries({
    agent: agents,
    skill: skills,
    'command hook': hooks,
    setting: settings,
    'other file': files,
  })
    .filter(([, amount]) => amount > 0)
    .map(([noun, amount]) => count(amount, noun));
  const width = Math.max(...next.map(({ command }) => command.length));
  const steps = next.map(({ command, why }) => `  ${printable(command.padEnd(width))}  ${paint.dim(`# ${why}`)}`);
  return [
    printable(
      `Wrote ${policy} (${imported.isPlugin ? 'a plugin' : `${imported.scope} scope`}) with ${listWords(amounts) || 'nothing'} from ${from}.`,
    ),
    ...formatSuggestions(imported, paint),
    formatLeftOut(imported.leftOut, paint),
    [paint.bold('Next:'), ...steps].join('\n'),
  ].join('\n\n');
}
