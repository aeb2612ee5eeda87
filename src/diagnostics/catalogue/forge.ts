import { error, warning } from './entry.ts';

export const FORGE_CODES = {
  'secret-in-policy': error("A forge's address holds credentials, or a token stands where a variable's name belongs."),
  'unknown-placeholder': error('A comment has a `{{name}}` that the transition cannot fill in.'),
  'label-without-prefix': error('A label does not start with `statusPrefix`, so no later status would replace it.'),
  'dead-case': error('No line of a body can choose this case: it repeats another, or is not one plain line.'),
  'transition-never-fires': warning('None of the callers that a transition counts for may call its tool.'),
  'racing-transitions': warning('One call sets two statuses. The hooks run at once, so either may win.'),
};
