// What passes between the CLI and the bundle that holds the MCP library.

export interface CommandEndpoint {
  type: 'stdio';
  command: string;
  args: string[];
  env: NodeJS.ProcessEnv;
}

export interface UrlEndpoint {
  type: 'http' | 'sse';
  url: string;
  headers: Record<string, string>;
}

/** How to reach a server, with its variables expanded. */
export type Endpoint = CommandEndpoint | UrlEndpoint;

export interface ListOptions {
  projectDir: string;
  /** For the whole exchange. */
  seconds: number;
  /** bylaw's own. */
  version: string;
}

/** Why a server gave no list. */
export interface Failure {
  /** Follows the server's name. */
  message: string;
  hint: string;
  stderr?: string;
}
