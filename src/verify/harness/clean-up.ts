// Ends processes and removes scratch folders, also when this process exits early.

const pending = new Set<() => void>();

const SETTLE_MS = 300;

/** The newest first, so that a client is ended before its folders are removed. */
function runPending(): void {
  const steps = [...pending].reverse();
  if (steps.length === 0) return;
  for (const step of steps) step();
  // A killed client's hooks run to their end, and may make a folder again.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, SETTLE_MS);
  for (const step of steps) step();
}

/** Gives a function that runs `step`. If the process exits before that is called, `step` runs then, twice. */
export function cleanUp(step: () => void): () => void {
  if (!process.listeners('exit').includes(runPending)) process.on('exit', runPending);
  pending.add(step);
  return () => {
    if (pending.delete(step)) step();
  };
}
