// The sections that bylaw adds below a prompt.
import { render } from '#assets';
import type { Compiled } from '../compile.ts';
import type { PolicyPath } from '../diagnostics/types.ts';
import { allowancesOf } from '../model/allowances.ts';
import { holds } from '../model/callers.ts';
import type { Definition } from '../model/definitions.ts';
import { exceptsSandbox } from '../model/sandbox.ts';

export interface SectionKind {
  heading: string;
  /** The line below the heading. A heading alone may be the user's own. */
  firstLine: string;
  /** The parts of the policy that generate it. */
  origins(compiled: Compiled, definition: Definition): PolicyPath[];
}

function kindOf(sample: string, origins: SectionKind['origins']): SectionKind {
  const [heading = '', firstLine = ''] = sample.split(/\n+/);
  return { heading, firstLine, origins };
}

function sandboxOrigins({ rules }: Compiled, { name, path }: Definition): PolicyPath[] {
  if (exceptsSandbox({ except: allowancesOf(rules, name) })) return [[...path, 'allow']];
  return Object.entries(rules.capabilities)
    .filter(([capability, rule]) => exceptsSandbox(rule) && !holds(rules, name, capability))
    .map(([capability]) => ['capabilities', capability, 'except']);
}

export function sectionKinds(): SectionKind[] {
  return [
    kindOf(render('sandbox-section.md', { program: '' }), sandboxOrigins),
    kindOf(render('label-section.md', { hasPull: false, hasCommand: false, transitions: [] }), () => [['forge']]),
  ];
}
