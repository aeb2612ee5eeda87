// What "Not enforced" says about MCP servers.
import { serverGuards, usesMcpRead } from '../../analysis/servers.ts';
import type { Model } from '../../model/model.ts';
import { shortName } from '../../model/servers.ts';
import { listWords } from '../../util/words.ts';

export function serverLimits(model: Model): string[] {
  const { rules, servers } = model;
  const hasGroup = usesMcpRead(rules, 'tools') || usesMcpRead(rules, 'except');
  return serverGuards(model).flatMap(({ server, guarded, open }) => {
    const names = (tools: readonly { name: string }[]): string =>
      listWords(tools.map(({ name }) => shortName(server, name)));
    const reading = (servers.get(server) ?? []).filter(({ isReadOnly }) => isReadOnly);
    const limits: string[] = [];
    if (guarded === 'part') {
      limits.push(`The server ${server} is guarded only in part: a tool that no rule covers is open, also a new one.`);
    }
    if (open.length > 0)
      limits.push(`No rule keeps any agent from these tools of ${server}, which may write: ${names(open)}.`);
    if (hasGroup && guarded !== 'none' && reading.length > 0) {
      limits.push(`group:mcp-read trusts the server ${server} that these tools only read: ${names(reading)}.`);
    }
    return limits;
  });
}
