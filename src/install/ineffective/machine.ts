// What the programs on the PATH mean for the guards.
import { basename, dirname, join } from 'node:path';
import { OLDEST_CLIENT } from '../../clients/claude/facts/hooks.ts';
import { HOOKS_FOLDER } from '../../output/hook-script.ts';
import { isObject } from '../../util/data.ts';
import { findProgram } from '../../util/find-program.ts';
import { realPath } from '../../util/system.ts';
import { readEntry } from '../entry.ts';
import type { Finding } from '../finding.ts';
import { parseJson } from '../record.ts';
import type { Site } from '../site.ts';

const VERSION = /^\d+\.\d+\.\d+/;

/** From npm's package.json, or from the name that the native installer or Homebrew gave a file or its folder. */
function readVersion(program: string): string | undefined {
  const real = realPath(program);
  const named = /[\\/](?:versions|claude-code[^\\/]*)[\\/](\d+\.\d+\.\d+)(?:[\\/]claude)?$/.exec(real)?.[1];
  if (named !== undefined) return named;
  for (const folder of [dirname(real), dirname(dirname(real))]) {
    const manifest = parseJson(readEntry(join(folder, 'package.json')));
    if (isObject(manifest) && String(manifest.name).startsWith('@anthropic-ai/claude-code'))
      return VERSION.exec(String(manifest.version))?.[0];
  }
  return undefined;
}

function askVersion(program: string): string | undefined {
  const { spawnSync }: typeof import('node:child_process') = require('node:child_process');
  const { stdout } = spawnSync(program, ['--version'], { encoding: 'utf8', timeout: 5000, killSignal: 'SIGKILL' });
  return VERSION.exec(stdout ?? '')?.[0];
}

function oldClient(mayRunClient: boolean): Finding[] {
  const program = findProgram('claude');
  const version = program && (readVersion(program) ?? (mayRunClient ? askVersion(program) : undefined));
  if (!program || !version || version.localeCompare(OLDEST_CLIENT, 'en', { numeric: true }) >= 0) return [];
  const message = `${basename(program)} is version ${version}, which may switch every hook off. Update it to ${OLDEST_CLIENT} or later.`;
  return [{ path: program, state: 'ineffective', message }];
}

export function machineFindings({ files }: Site, mayRunClient: boolean): Finding[] {
  const ours = files.filter(({ path }) => path.startsWith(`${HOOKS_FOLDER}/`));
  const findings = ours.length > 0 ? oldClient(mayRunClient) : [];
  if (ours.some(({ path }) => path.endsWith('.cjs')) && findProgram('node') === undefined) {
    const message =
      'There is no node on the PATH, so guards block the calls that they should judge. Install Node 20 or later.';
    findings.push({ path: HOOKS_FOLDER, state: 'ineffective', message });
  }
  return findings;
}
