import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { networkInterfaces } from 'node:os';
import { text } from 'node:stream/consumers';

export interface LoopbackServer {
  url: string;
  /** What the handler threw. Claude Code only sees a failed request, so the caller must raise these. */
  errors: unknown[];
  close(): void;
}

export type Handler = (request: IncomingMessage, body: string, response: ServerResponse) => void | Promise<void>;

/** True where loopback is up and no other interface has an address, so nothing started here can reach a network. */
export function isLoopbackOnly(): boolean {
  const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return addresses.length > 0 && addresses.every((address) => address.internal);
}

/** Serves `handle` on a free port of 127.0.0.1. */
export async function serveOnLoopback(handle: Handler): Promise<LoopbackServer> {
  const errors: unknown[] = [];
  const server = createServer(async (request, response) => {
    // A client that exits in the middle of a request is no error of the handler's.
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    try {
      await handle(request, body, response);
    } catch (error) {
      errors.push(error);
      // Claude Code would retry a 5xx for minutes.
      if (!response.headersSent) response.writeHead(400);
      response.end();
    }
  });
  await new Promise<void>((resolve, reject) => server.once('error', reject).listen(0, '127.0.0.1', resolve));
  const address = server.address();
  if (address === null || typeof address === 'string') throw new Error('The loopback server has no port.');
  return {
    url: `http://127.0.0.1:${address.port}`,
    errors,
    close(): void {
      server.closeAllConnections();
      server.close();
    },
  };
}

export function sendJson(response: ServerResponse, value: unknown): void {
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}
