import { type BundleName, policyJsonSchema, runtimeBundle } from '#assets';
import { machineConditions } from '../model/checks.ts';
import { copiesOf } from '../model/copies.ts';
import type { Model } from '../model/model.ts';
import type { Rules } from '../model/rules.ts';
import { allSelectors, allToolRules } from '../model/selectors.ts';
import { commandRuleOf } from '../model/tool-rules/index.ts';
import { copyContaining, scriptAt } from '../policy/scripts.ts';
import { getOwn, isObject } from '../util/data.ts';
import { escapeDirectionMarks } from '../util/escape.ts';
import { copiedFile, executableFile, notice, type OutputFile, plainFile } from './file.ts';

/** JSON with one tool rule, caller or skill a line, so that it reads well and a change is a small diff. */
function readableJson(value: unknown, indent = ''): string {
  const isFlat = (item: unknown): boolean =>
    !isObject(item) && !(Array.isArray(item) && item.filter(isObject).length > 1);
  const children =
    isObject(value) || Array.isArray(value) ? Object.entries(value).filter(([, item]) => item !== undefined) : [];
  if (children.every(([, item]) => isFlat(item))) return JSON.stringify(value);
  const label = (key: string): string => (Array.isArray(value) ? '' : `${JSON.stringify(key)}: `);
  const lines = children
    .map(([key, item]) => `${indent}  ${label(key)}${readableJson(item, `${indent}  `)}`)
    .join(',\n');
  return Array.isArray(value) ? `[\n${lines}\n${indent}]` : `{\n${lines}\n${indent}}`;
}

/** The bundles that read a shell line, if some rule looks inside one. */
function shellBundles(rules: Rules): BundleName[] {
  const entries = allToolRules(rules);
  if (entries.some(({ kind }) => kind === 'inspect')) return ['shell.cjs', 'parser.cjs', 'readers.cjs'];
  const hasPath = allSelectors(rules).some(({ tools }) => tools.some(({ kind }) => kind === 'path'));
  return hasPath || entries.some((rule) => commandRuleOf(rule) !== undefined) ? ['shell.cjs', 'parser.cjs'] : [];
}

function checkBundles(rules: Rules): BundleName[] {
  const checks = Object.values(rules.checks);
  const names: BundleName[] = [];
  if (checks.some((check) => check.run !== undefined || machineConditions(check).length > 0)) names.push('checks.cjs');
  if (checks.some(({ issue }) => issue !== undefined)) names.push('issue.cjs');
  if (checks.some(({ when }) => when === 'stop')) names.push('stop.cjs');
  return names;
}

export function bundleFile({ project }: Model, name: BundleName): OutputFile {
  return plainFile(name, `// ${notice(project)}\n${runtimeBundle(name)}`);
}

export function dataFile({ project }: Model, name: string, data: object): OutputFile {
  return plainFile(name, `${escapeDirectionMarks(readableJson({ $comment: notice(project), ...data }))}\n`);
}

/** What a guard loads: the rules, the shell parser if a rule reads commands, the log's writer, and the checks' scripts. */
export function ruleFiles(model: Model): OutputFile[] {
  const { project, rules } = model;
  const checkScripts = Object.entries(project.policy.checks).flatMap(([name, { run }]) => {
    const path = getOwn(rules.checks, name)?.run?.script;
    if (run === undefined || path === undefined) return [];
    const origin = ['checks', name, 'run'];
    const copy = copyContaining(project, run);
    const libraries = copy?.inside ? copiesOf(project, copy.source, `checks/${name}`, origin).map(copiedFile) : [];
    return [
      executableFile(path, scriptAt(project, run).content, origin),
      ...libraries.filter((file) => file.path !== path),
    ];
  });
  return [
    dataFile(model, 'rules.json', { ...rules, native: undefined }),
    ...[...shellBundles(rules), ...checkBundles(rules)].map((name) => bundleFile(model, name)),
    ...(rules.log === false ? [] : [bundleFile(model, 'log.cjs')]),
    ...checkScripts,
  ];
}

/** What stands beside the targets' folders. The attributes keep line endings, and fold the bundles in a pull request. */
export function topFiles({ project }: Model): OutputFile[] {
  const attributes = '* -text\n**/bylaw/*.cjs linguist-generated\npolicy.schema.json linguist-generated\n';
  return [
    plainFile('.gitattributes', `# ${notice(project)}\n${attributes}`),
    plainFile('policy.schema.json', policyJsonSchema),
  ];
}
