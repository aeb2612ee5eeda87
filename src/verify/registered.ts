// Tells bylaw's guards from every other hook, since only the guards are ever run.
import { hookCommand } from '../clients/claude/hooks/commands.ts';
import type { InstallKind } from '../output/hook-script.ts';
import { isObject, type JsonObject } from '../util/data.ts';

export interface Registration {
  event: string;
  matcher?: string;
  handler: JsonObject;
  command: string;
  /** The guard's file name. */
  script: string;
}

const GUARD_SCRIPT = /\/hooks\/bylaw\/((?:block|check)-[^/"$`\\]+\.sh)"/;

/** The whole command must be the one that bylaw writes: a hook that only mentions a guard is the user's. */
function guardIn(home: InstallKind, command: string): string | undefined {
  const fileName = GUARD_SCRIPT.exec(command)?.[1];
  if (fileName === undefined) return undefined;
  const written = hookCommand(home, { fileName, content: '', triggers: [], timeout: 0, guard: { kind: 'gates' } });
  return command === written ? fileName : undefined;
}

function objectsIn(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}

/** The guards in the value of a `hooks` key. */
export function registeredGuards(home: InstallKind, hooks: unknown): Registration[] {
  return Object.entries(isObject(hooks) ? hooks : {}).flatMap(([event, groups]) =>
    objectsIn(groups).flatMap((group) =>
      objectsIn(group.hooks).flatMap((handler) => {
        const command = handler.type === 'command' && typeof handler.command === 'string' ? handler.command : '';
        const script = guardIn(home, command);
        const matcher = typeof group.matcher === 'string' ? group.matcher : undefined;
        return script === undefined ? [] : [{ event, matcher, handler, command, script }];
      }),
    ),
  );
}
