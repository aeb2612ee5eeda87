// Ends processes and removes scratch folders, also when this process exits early.

const pending = new Set<() => void>();

/** The newest first, so that a client is ended before its folders are removed. */
function runPending(): void {
  for (const step of [...pending].reverse()) step();
}

/** Gives a function that runs `step`. If the process exits before that is called, `step` runs then. */
export function cleanUp(step: () => void): () => void {
  if (!process.listeners('exit').includes(runPending)) process.on('exit', runPending);
  pending.add(step);
  return () => {
    if (pending.delete(step)) step();
  };
}
