import { error, warning } from './entry.ts';

export const HOOK_CODES = {
  'unknown-event': error('The client has no hook event of this name.'),
  'malformed-hook': error('A hook lacks the shape that the client wants. One such hook can cost all of settings.json.'),
  'dead-matcher': error('A matcher or an `if` can never match, so the hook would never run.'),
  'bad-setting': error('A setting that the client would refuse, or that switches the guards off.'),
  'unknown-setting': warning('The client has no setting of this name, and one that is spelled much like it.'),
  'timeout-in-ms': warning('A timeout of 1000 or more. The unit is seconds.'),
  'relative-hook-path': warning("A hook's script path is relative, so it breaks once the session changes folder."),
  'hook-never-fires': warning('The client does not run hooks in this place.'),
};
