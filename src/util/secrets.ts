// Text in the shape of a token or a password.

/** Each matches the secret alone, so that masking it leaves the rest of the line readable. */
const SECRETS = [
  /\b(?:sk-[\w-]{20}|gh[pousr]_\w{20}|github_pat_\w{20}|glpat-[\w-]{16}|xox[abprs]-[\w-]{10}|npm_\w{30})[\w-]*/,
  /\b(?:[sr]k_live_\w{16,}|AKIA[0-9A-Z]{16}\b|AIza[\w-]{35})/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----.*/,
  /(?<=\b(?:Bearer|Basic|token) )[\w.~+/-]{20,}=*/,
  /(?<=:\/\/[\w.%-]{1,40}:)[^\s/@"'$<{]{6,200}(?=@)/,
  /(?<=hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)[\w/-]{20,}/,
  /(?<=(?:TOKEN|[Tt]oken|SECRET|[Ss]ecret|PASSWORD|[Pp]assword|_KEY|[Aa][Pp][Ii][-_]?[Kk]ey)["']? ?[:=] ?["']?)[\w+/-]{12,}=*(?![\w+/.([-])/,
];

const SECRET = new RegExp(SECRETS.map(({ source }) => source).join('|'), 'g');
const PLACEHOLDER = /your|example|xxxx|placeholder|changeme/i;

/** Prose and variable names match the patterns too, but seldom contain a digit. */
function isSecret(text: string): boolean {
  return !PLACEHOLDER.test(text) && /\d|^(-----|AKIA|gh._|github_pat_|sk-ant-|xox)/.test(text);
}

export function maskSecrets(text: string): string {
  return text.replace(SECRET, (match) => (isSecret(match) ? '*'.repeat(match.length) : match));
}

export function findSecrets(text: string): RegExpExecArray[] {
  return Array.from(text.matchAll(SECRET)).filter(([match]) => isSecret(match));
}

/** Its lines have no shape of their own, so masking cannot hide it. */
export function containsPrivateKey(text: string): boolean {
  return /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----[\s\S]{1,200}?[A-Za-z0-9+/]{40}/.test(text);
}

// The files in which programs keep credentials, known by name alone.

const FOLDER = /(^|\/)\.(ssh|aws|gnupg|kube|direnv|docker\/config\.json)(\/|$)/i;

const CREDENTIALS = [
  /^(\.?credentials(\.json)?|[._]netrc|id_(rsa|dsa|ecdsa|ed25519))$/i,
  /^\.(git-credentials|npmrc|yarnrc(\.yml)?|pypirc|pgpass|my\.cnf|htpasswd|dockercfg|s3cfg|boto|vault-token|authinfo)$/i,
  /\.(pem|key|p12|pfx|ppk|jks|keystore)$/i,
];

/** After another name, only a known ending counts: `check.env.sh` is a script. */
const ENVIRONMENT = [
  /^\.(env|envrc|flaskenv|secrets|dev\.vars)(\..+|[-_][^.]+|~)?$/i,
  /\.env(rc)?(\.(local|dev|development|test|staging|prod|production|bak|old)|~)?$/i,
];
const TEMPLATE = /(^|[._-])(example|sample|template)(\.env)?$/i;

export function isSecretFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  const isAny = (patterns: RegExp[]): boolean => patterns.some((pattern) => pattern.test(name));
  return FOLDER.test(path) || isAny(CREDENTIALS) || (isAny(ENVIRONMENT) && !TEMPLATE.test(name));
}

/** Whether the name of a setting, variable or option says that its value is secret. */
export function isSecretName(name: string): boolean {
  return /token|secret|passw|passphrase|credential|auth|api.?key|(^|[_-])(key|pass|pat|pwd)$/i.test(name);
}
