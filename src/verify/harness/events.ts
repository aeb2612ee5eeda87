/** One line of the client's stream-json output. */
export interface ClientEvent {
  type: string;
  subtype?: string;
  [field: string]: unknown;
}

export function parseEvents(stdout: string): ClientEvent[] {
  return stdout
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .flatMap((line): ClientEvent[] => {
      try {
        return [JSON.parse(line)];
      } catch {
        // A client that timed out leaves its last line unfinished.
        return [];
      }
    });
}
