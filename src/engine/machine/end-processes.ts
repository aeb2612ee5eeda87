// Ends what a check's program has started. `leader` is the program, which ran in a session and a process group of its own.
import { spawnSync } from 'node:child_process';

export const HAS_PROCESS_GROUPS = process.platform !== 'win32';

function kill(id: number): void {
  try {
    process.kill(id, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

export function endProcessGroup(leader: number): void {
  if (HAS_PROCESS_GROUPS && leader > 0) kill(-leader);
}

/** Also ends children that have left the group, as that of `timeout` and a test runner's server do. */
export function endProcessTree(leader: number): void {
  if (!HAS_PROCESS_GROUPS || !(leader > 0)) return;
  const columns = ['pid=', 'ppid=', 'pgid=', 'sess='].flatMap((column) => ['-o', column]);
  const { stdout } = spawnSync('ps', ['-A', ...columns], { encoding: 'utf8', timeout: 5000 });
  const rows = (stdout ?? '').split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const found = new Set([leader]);
  for (const [pid, , group, session] of rows) if (pid && (group === leader || session === leader)) found.add(pid);
  for (const id of found) {
    for (const [pid, parent] of rows) if (pid && parent === id) found.add(pid);
  }
  found.delete(leader);
  endProcessGroup(leader);
  for (const id of found) kill(id);
}
