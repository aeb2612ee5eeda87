import type { LintContext } from '../analysis/lint/context.ts';
import { keyProblem, type Problem, problem } from '../diagnostics/types.ts';
import { transitionProblems } from './lint-transitions.ts';
import { addressFault, hasCredentials } from './runtime/address.ts';
import type { Forge } from './schema.ts';

const VARIABLE_KEYS = ['urlEnv', 'tokenEnv', 'userEnv', 'passwordEnv'] as const;
const VARIABLE = /^[A-Za-z_]\w*$/;
/** GitHub's prefixes, Gitea's 40 hex digits, and any long run of mixed letters and digits. */
const TOKEN = /^(gh[pousr]_|github_pat_)\w{16}|^[\da-f]{32,}$|^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d]{24,}$/;
const REVOKE = 'If this file was ever shared, revoke the secret.';

// No message here repeats a value, since it may be a secret.

function variableProblems(key: string, value: string | undefined): Problem[] {
  if (value === undefined) return [];
  const path = ['forge', key];
  if (TOKEN.test(value) || (key === 'urlEnv' && hasCredentials(value))) {
    const hint = `Put it in an environment variable, and write that variable's name here. ${REVOKE}`;
    return [problem('secret-in-policy', path, `"${key}" looks like a secret, not the name of a variable.`, hint)];
  }
  if (VARIABLE.test(value)) return [];
  let hint = 'Write a name such as FORGE_TOKEN, and keep the value in the environment.';
  if (/^\$\{?\w+\}?$/.test(value)) hint = 'Write the name alone, without "$" or braces.';
  else if (key === 'urlEnv') hint = 'Write a name such as FORGE_URL. An address goes under "url".';
  return [problem('bad-value', path, `"${key}" is not the name of an environment variable.`, hint)];
}

function addressProblems({ url, urlEnv }: Forge): Problem[] {
  const either = 'Give "url" for a fixed address, or "urlEnv" for the variable that holds it.';
  const path = ['forge', 'url'];
  if (url === undefined) {
    return urlEnv === undefined ? [keyProblem('missing-key', path, 'The forge has no address.', either)] : [];
  }
  if (hasCredentials(url)) {
    const hint = `Remove them, and name their variables in "tokenEnv", or "userEnv" and "passwordEnv". ${REVOKE}`;
    return [problem('secret-in-policy', path, '"url" holds credentials.', hint)];
  }
  if (urlEnv !== undefined) {
    return [keyProblem('conflicting-keys', ['forge', 'urlEnv'], 'The forge has both "url" and "urlEnv".', either)];
  }
  const fault = url.includes('$') ? 'holds a variable, which is not expanded' : addressFault(url.trim());
  return fault === undefined ? [] : [problem('bad-value', path, `"url" ${fault}.`, either)];
}

function credentialProblems({ tokenEnv, userEnv, passwordEnv }: Forge): Problem[] {
  const either = 'Give "tokenEnv", or both "userEnv" and "passwordEnv".';
  const missing = (key: string, message: string): Problem[] => [
    keyProblem('missing-key', ['forge', key], message, either),
  ];
  if (userEnv === undefined && passwordEnv === undefined) {
    return tokenEnv === undefined ? missing('tokenEnv', 'The forge has no credentials.') : [];
  }
  if (tokenEnv !== undefined) {
    return [keyProblem('conflicting-keys', ['forge', 'tokenEnv'], 'The forge has two kinds of credentials.', either)];
  }
  if (userEnv === undefined) return missing('userEnv', '"passwordEnv" needs "userEnv".');
  return passwordEnv === undefined ? missing('passwordEnv', '"userEnv" needs "passwordEnv".') : [];
}

export function forgeProblems(context: LintContext): Problem[] {
  const { forge } = context.policy;
  if (forge === undefined) return [];
  return [
    ...addressProblems(forge),
    ...credentialProblems(forge),
    ...VARIABLE_KEYS.flatMap((key) => variableProblems(key, forge[key])),
    ...transitionProblems(context, forge),
  ];
}
