// What is made at build time, so that the compiler reads no file and compiles no template.
// Import it as `#assets`, which is this module after scripts/build.mjs has bundled it into dist/assets.js.
import { helpers } from './template-helpers.ts';

export { version } from '../../package.json';

/** Defined by the build. */
declare const POLICY_JSON_SCHEMA: string;
declare const PRESET_TEXTS: Record<string, string>;

export const policyJsonSchema: string = POLICY_JSON_SCHEMA;

/** By name, such as `bylaw:secrets`. */
export const presetTexts: Record<string, string> = PRESET_TEXTS;

/**
 * The data of each template, by its name. The module that renders a template declares its entry:
 * `declare module '#assets' { interface Templates { 'label.sh': { name: string } } }`
 */
// biome-ignore lint/suspicious/noEmptyInterface: other modules add the entries
export interface Templates {}

// The package's own types for its runtime half are empty.
const Handlebars: typeof import('handlebars') = require('handlebars/runtime.js');
Handlebars.registerHelper(helpers);
const loaded = new Map<string, HandlebarsTemplateDelegate>();

/** Renders templates/<name>.hbs. Nothing is escaped for the caller: the helpers `sh` and `comment` do that. */
export function render<Name extends keyof Templates>(name: Name, data: Templates[Name]): string {
  // esbuild bundles every file that this path can name.
  const template = loaded.get(name) ?? Handlebars.template(require(`../../templates/${name}.hbs`));
  loaded.set(name, template);
  return template(data);
}

/**
 * What ships inside generated hooks. The build replaces each `require` with the text of that entry point's bundle.
 * The minified ones load on each guarded command, and their size is most of that cost. The others stay readable.
 */
const BUNDLES = {
  'guard.cjs': (): string => require('../clients/claude/runtime/guard.ts?bundle').default,
  'verdict.cjs': (): string => require('../clients/claude/runtime/verdict.ts?bundle').default,
  'shell.cjs': (): string => require('../engine/shell/bundle.ts?minified').default,
  'parser.cjs': (): string => require('../engine/shell/parser.ts?minified').default,
  'checks.cjs': (): string => require('../engine/machine/run-check.ts?bundle').default,
  'issue.cjs': (): string => require('../forge/runtime/issue-state.ts?bundle').default,
  'stop.cjs': (): string => require('../clients/claude/runtime/agent-record.ts?bundle').default,
  'sandbox.cjs': (): string => require('../sandbox/main.ts?bundle').default,
  'log.cjs': (): string => require('../history/log/write.ts?bundle').default,
  'readers.cjs': (): string => require('../engine/shell/readers.ts?minified').default,
  'pi.cjs': (): string => require('../clients/pi/runtime/extension.ts?bundle').default,
  'label-shell.cjs': (): string => require('../forge/runtime/shell/bundle.ts?minified').default,
  'labels.cjs': (): string => require('../forge/runtime/main.ts?bundle').default,
};

export type BundleName = keyof typeof BUNDLES;

export function runtimeBundle(name: BundleName): string {
  return BUNDLES[name]();
}
