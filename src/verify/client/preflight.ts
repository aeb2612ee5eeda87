import { UserError } from '../../diagnostics/user-error.ts';
import { PLAIN_INPUTS } from '../matrix/call-samples.ts';
import { FILLER } from '../matrix/text-samples.ts';
import type { Probe } from '../probe.ts';
import { runSession, type Setting } from './session.ts';

/**
 * Shows with harmless calls that this client uses the stand-in shell, and stops at the permission prompt
 * when it is refused, before any call from the policy relies on that. Gives the client's version.
 */
export async function preflight(control: Setting): Promise<string> {
  const probe = (tool: string, input = {}): Probe => ({
    agent: 'main',
    tool,
    input: { ...PLAIN_INPUTS[tool], ...input },
  });
  const run = probe('Bash');
  const held = [probe('Bash', { command: 'pwd' }), probe('Write', { file_path: `${FILLER}-held.txt` })];
  const { sightings, version } = await runSession(control, [{ prompt: 'Go', probes: [run, ...held] }], () => {});
  const isHeld = (made: Probe): boolean =>
    sightings.get(made)?.prompted === true && sightings.get(made)?.isError === true;
  if (sightings.get(run)?.tookEffect && held.every(isHeld)) return version;
  throw new UserError(
    `Claude Code ${version} did not use verify's stand-in shell and permission prompt, so no call from the policy was tried.`,
    'Update the client, or check whether managed settings override permission rules. "bylaw test" needs no client.',
  );
}
