// What scripts/build.mjs makes ahead of time, so that the compiler reads no file and compiles no template.

/** Renders templates/<name>.hbs. Nothing is escaped for the caller: the helpers `sh` and `comment` do that. */
export function render(name: string, data: object): string;

/** The text of a runtime bundle, by its file name. */
export function runtimeBundle(name: string): string;

export const policyJsonSchema: string;
export const version: string;
