// A subagent loads extensions again, or none at all. Only the session that starts it can tell that it would be unguarded.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { canBeStopped } from '../../../analysis/access.ts';
import { callerOf } from '../../../model/names.ts';
import type { Rules } from '../../../model/rules.ts';
import { getOwn, type JsonObject } from '../../../util/data.ts';
import { realPath } from '../../../util/system.ts';
import { listWords, toLf } from '../../../util/words.ts';
import { FALLBACK_AGENT, isTrue, loadsExtensions, PI_AGENTS, READ_ONLY_TOOLS, whyDisabled } from '../facts/agents.ts';
import { piList, ruleNameOf, toolsIn } from '../facts/tools.ts';
import { EXTENSION_FOLDER, type Host, type Installation } from './host.ts';

export interface PiDefinition {
  name: string;
  frontmatter: JsonObject;
  body: string;
}

function agentFilesIn(piFolder: string): [name: string, file: string][] {
  const folder = join(piFolder, 'agents');
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith('.md'))
    .map(({ name }) => [name.slice(0, -'.md'.length), join(folder, name)]);
}

/** The agent that the orchestrator starts for a type: by its exact name, else in any letter case, else the fallback. */
export function definitionOf(type: unknown, host: Host): PiDefinition {
  const files = new Map([...agentFilesIn(host.getAgentDir()), ...agentFilesIn(join(process.cwd(), '.pi'))]);
  const names = [...Object.keys(PI_AGENTS), ...files.keys()];
  const name =
    names.find((known) => known === type) ??
    names.find((known) => known.toLowerCase() === String(type).toLowerCase()) ??
    FALLBACK_AGENT;
  const file = files.get(name);
  if (file === undefined) return { name, frontmatter: getOwn(PI_AGENTS, name) ?? {}, body: '' };
  return { name, ...host.parseFrontmatter(readFileSync(file, 'utf8')) };
}

/** A worktree contains only what is committed. Given these two files, the extension blocks if it misses another. */
function isCommitted(folder: string, cwd: string): boolean {
  return ['index.js', 'rules.json'].every((file) => {
    const { stdout } = spawnSync('git', ['cat-file', '--batch', '--follow-symlinks'], {
      cwd,
      input: `HEAD:.pi/${EXTENSION_FOLDER}/${file}\n`,
      encoding: 'utf8',
      maxBuffer: Number.POSITIVE_INFINITY,
    });
    return toLf(stdout ?? '').includes(toLf(readFileSync(join(folder, file), 'utf8')));
  });
}

function whyNotFound({ folder, host }: Installation, cwd: string, inWorktree: boolean): string | undefined {
  const isIn = (piFolder: string): boolean => realPath(join(piFolder, EXTENSION_FOLDER)) === realPath(folder);
  if (isIn(host.getAgentDir())) return undefined;
  if (!isIn(join(cwd, '.pi'))) {
    return `the guard is in ${folder}, where a subagent does not look. The user can install it with bylaw apply --target pi.`;
  }
  if (!inWorktree || isCommitted(folder, cwd)) return undefined;
  return `its worktree would contain only what is committed. Commit .pi/${EXTENSION_FOLDER} at the root of the repository first.`;
}

function whySwitchedOff({ frontmatter }: PiDefinition, input: JsonObject): string | undefined {
  const advice = 'Use another agent, or ask the user to';
  if (!loadsExtensions(frontmatter.extensions ?? frontmatter.inherit_extensions)) {
    return `it loads no extensions. ${advice} give it "extensions: true".`;
  }
  if (isTrue(frontmatter.isolated)) return `its file says "isolated: true". ${advice} remove that.`;
  const isLeftToCaller = (frontmatter.isolated ?? '') === '';
  return isLeftToCaller && input.isolated ? 'the call says "isolated: true". Call again without it.' : undefined;
}

/** The reason to refuse a start after which the guard would be absent, if the agent has a rule to keep. */
export function whyUnguarded(
  rules: Rules,
  agent: PiDefinition,
  { input, cwd }: { input: JsonObject; cwd: string },
  installation: Installation,
): string | undefined {
  const { name, frontmatter, body } = agent;
  const disabled = whyDisabled(name, frontmatter, body);
  const taken = piList(frontmatter.disallowed_tools);
  const tools = (disabled ? READ_ONLY_TOOLS : toolsIn(frontmatter.tools)).filter((tool) => !taken.includes(tool));
  const guarded = tools.filter((tool) => canBeStopped(rules, callerOf(rules, name, true), ruleNameOf(tool)));
  if (guarded.length === 0) return undefined;
  const cause = disabled
    ? `${disabled}, and pi runs such an agent without extensions. Use another agent.`
    : (whySwitchedOff(agent, input) ??
      whyNotFound(installation, cwd, [frontmatter.isolation, input.isolation].includes('worktree')));
  return cause && `Blocked by bylaw: ${name} would have ${listWords(guarded)} without the guard, because ${cause}`;
}
