// Claude Code and the scripted model must share a network namespace, so the whole command starts again inside one.
import { spawn, spawnSync } from 'node:child_process';
import { isLoopbackOnly } from '../harness/index.ts';

export type Isolation = 'namespace' | 'proxies';

const INSIDE = 'BYLAW_IN_NAMESPACE';

/** The first needs CAP_SYS_ADMIN; the second, unprivileged user namespaces. */
const UNSHARE_FLAGS = [['--net'], ['--net', '--map-current-user', '--keep-caps']];

/** The ioctl is SIOCSIFFLAGS with IFF_UP, for a machine without iproute2. */
const LOOPBACK_UP = `ip link set lo up 2>/dev/null ||
  perl -e 'socket(S, 2, 2, 0) && ioctl(S, 0x8914, $r = pack("a16 s x22", "lo", 1)) or exit 1' || exit 125
exec "$@"`;

export function isolation(): Isolation {
  return process.env[INSIDE] === '1' && isLoopbackOnly() ? 'namespace' : 'proxies';
}

/** Runs this command again with only loopback, and gives its exit status. Undefined if that is done or cannot be. */
export async function rerunInNamespace(): Promise<number | undefined> {
  if (process.platform !== 'linux' || process.env[INSIDE] === '1') return undefined;
  const wrapper = UNSHARE_FLAGS.map((flags) => [...flags, '/bin/sh', '-c', LOOPBACK_UP, 'sh']).find(
    (args) => spawnSync('unshare', [...args, process.execPath, '--version'], { stdio: 'ignore' }).status === 0,
  );
  if (wrapper === undefined) return undefined;
  const child = spawn('unshare', [...wrapper, process.execPath, ...process.execArgv, ...process.argv.slice(1)], {
    env: { ...process.env, [INSIDE]: '1' },
    stdio: 'inherit',
  });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  return new Promise((resolve, reject) => child.on('error', reject).on('exit', (status) => resolve(status ?? 2)));
}
