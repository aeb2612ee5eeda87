import { error, warning } from './entry.ts';

export const FILE_CODES = {
  'yaml-syntax': error('The file is not one valid YAML document.'),
  'bad-encoding': error('The policy or a text file is neither UTF-8 nor UTF-16 with a byte-order mark.'),
  'too-large': error('The policy is over a [limit](policy.md#limits) on size, nesting or alias expansion.'),
  'duplicate-key': error('A key stands twice in one mapping, so one value would be lost.'),
  'unknown-key': error('The format has no such key in this place.'),
  'wrong-spelling': error("A skill's spelling of a key on an agent, or the reverse. The client would ignore it."),
  'missing-key': error('A required key is absent.'),
  'bad-value': error('A value has the wrong type, is out of range, or is not one of the choices.'),
  'bad-regex': error('A pattern is not a JavaScript regular expression, or holds a backspace where `\\b` was meant.'),
  'bad-name': error('A name is reserved, or holds a character that the client or a file system refuses.'),
  'name-collision': error('Two names are the same to the client, which ignores case, spaces, `-` and `_`.'),
  'conflicting-keys': error('Two keys contradict each other, or one has no effect beside the other.'),
  'missing-file': error('A file or folder that the policy names cannot be read.'),
  'unsafe-path': error('An output path leaves the output folder, or lies where the client would not load it.'),
  'output-collision': error('Two outputs have one path, also on a file system that ignores case.'),
  'cut-by-comment': warning('An unquoted `#` starts a YAML comment, which cuts the value short.'),
  'number-respelled': warning(
    'YAML reads an unquoted value such as `3.10` or `007` as a number, which is written otherwise.',
  ),
  'text-is-a-path': warning('A prompt or briefing is only the name of a file, so the model would get that name.'),
  'crlf-script': warning('A script that is copied as it is has CRLF line endings, so it will not start.'),
  'unchecked-extra': warning('A key under `extra` is written as it is, without checks.'),
};
