// A real client is started only where it cannot reach a network.
import { describe } from 'vitest';
import { isLoopbackOnly } from '../../src/verify/harness/index.ts';

// An offline laptop has only loopback too, but may reconnect; scripts/test.mjs sets the variable inside the namespace.
function isIsolated(): boolean {
  return process.env.BYLAW_ISOLATED === '1' && isLoopbackOnly();
}

/** `describe` for tests that start a real client. They are skipped outside the namespace. */
export const describeClient = describe.skipIf(!isIsolated());

/** Call this before starting a client in any other way than through client.ts. */
export function assertIsolated(): void {
  if (!isIsolated()) throw new Error('A real client runs only in a loopback-only network namespace. Use "pnpm test".');
}
