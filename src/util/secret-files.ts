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
