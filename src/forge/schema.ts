import * as z from 'zod/mini';
import { splitToolList } from '../clients/claude/facts/tools.ts';
import { filledString, mapping, named, optional, required, section, stringOrList } from '../policy/schema/parts.ts';
import { capabilitySchema } from '../policy/schema/rules.ts';

const outcomeFields = {
  label: optional(filledString, 'The status that the issue gets. It must start with `statusPrefix`.'),
  comment: optional(filledString, 'Posted on the issue. May use {{issue}}, {{pull}}, {{url}} and {{body}}.'),
};

const caseSchema = mapping({
  line: required(filledString, "A whole line of the call's body. Heading marks and emphasis are ignored."),
  ...outcomeFields,
});

const fieldsSchema = mapping({
  owner: optional(filledString, "The field that contains the repository's owner."),
  repo: optional(filledString, "The field that contains the repository's name, or `owner/name`."),
  number: optional(filledString, 'The field that contains the number of the issue or pull request.'),
  body: optional(filledString, 'The field of the input that contains the text, for `cases` and {{body}}.'),
});

const transitionSchema = mapping({
  after: required(filledString, 'The MCP tool, or the `Bash(...)` rule, whose success triggers the transition.'),
  input: capabilitySchema.shape.input,
  agents: optional(stringOrList, 'Whose calls count: agents, `main` or `others`. The default is everyone.'),
  about: required(z.enum(['issue', 'pull']), 'Whether the call names an issue, or a pull request that leads to one.'),
  fields: optional(fieldsSchema, "The tool's own names for its fields. A dot leads into a nested one."),
  ...outcomeFields,
  cases: optional(z.array(caseSchema).check(z.minLength(1)), 'Outcomes that a line of the body chooses between.'),
});

export const forgeSchema = mapping({
  kind: required(z.enum(['forgejo', 'gitea', 'github']), 'Which API the forge speaks.'),
  url: optional(filledString, "The forge's address. Credentials go nowhere else."),
  urlEnv: optional(filledString, "The environment variable that contains the forge's address."),
  tokenEnv: optional(filledString, 'The environment variable that contains the access token.'),
  userEnv: optional(filledString, 'The environment variable that contains the user name, for basic authentication.'),
  passwordEnv: optional(filledString, 'The environment variable that contains the password of that user.'),
  statusPrefix: required(z._default(filledString, 'status:'), 'An issue keeps one label with this prefix.'),
  transitions: section(named(transitionSchema), {}, 'What happens after which tool, by name.'),
});

export type Forge = z.output<typeof forgeSchema>;
/** Where the forge is, and the names of the variables with its credentials. */
export type ForgeAccess = Omit<Forge, 'statusPrefix' | 'transitions'>;
export type Transition = z.output<typeof transitionSchema>;
export type Case = z.output<typeof caseSchema>;
export type Outcome = Pick<Transition, 'label' | 'comment'>;

export type LabelTransition = Omit<Transition, 'agents'> & {
  /** Absent means everyone. */
  agents?: string[];
};

/** The policy's transitions by name, each with its `agents` as a list. */
export function transitionsOf({ forge }: { forge?: Forge }): [string, LabelTransition][] {
  return Object.entries(forge?.transitions ?? {}).map(([name, transition]) => {
    const { agents } = transition;
    return [name, { ...transition, agents: agents === undefined ? undefined : splitToolList(agents) }];
  });
}
