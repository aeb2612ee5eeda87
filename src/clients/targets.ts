/** What a policy can generate. Each has a folder of its name in generated/. */
export const TARGETS = ['claude', 'plugin', 'managed', 'pi'] as const;

export type Target = (typeof TARGETS)[number];

/** The targets that mirror a client's own folder, which `apply` installs into. Claude Code installs a plugin itself. */
export const CLIENT_NAMES = TARGETS.filter((target) => target !== 'plugin');

export type ClientName = (typeof CLIENT_NAMES)[number];
