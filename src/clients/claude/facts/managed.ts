// The folder in which an administrator configures Claude Code for every user of a machine, as 2.1.358 reads it.

export const MANAGED_FOLDERS = {
  linux: '/etc/claude-code',
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

export const MANAGED_SETTINGS = 'managed-settings.json';

/** Its files are merged over `MANAGED_SETTINGS`, in the order of their names. */
export const DROP_INS = 'managed-settings.d';

/** The name is the same for every policy, so that a tool which only copies leaves no old one behind. */
export const DROP_IN = `${DROP_INS}/50-bylaw.json`;

const DEFINITIONS_FOLDER = '.claude';

const DEFINITIONS = /^(agents|skills|commands|rules|output-styles)(\/|$)/;

/** Where a path of a Claude folder lies in the managed folder. CLAUDE.md is read only at the top. */
export function managedPath(path: string): string {
  return DEFINITIONS.test(path) ? `${DEFINITIONS_FOLDER}/${path}` : path;
}

/** The reverse of `managedPath`. */
export function claudeFolderPath(path: string): string {
  const inside = path.slice(DEFINITIONS_FOLDER.length + 1);
  return managedPath(inside) === path ? inside : path;
}
