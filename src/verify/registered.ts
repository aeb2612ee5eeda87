// Tells bylaw's guards from every other hook, since only the guards are ever run.
import { generatedScript } from '../clients/claude/hooks.ts';
import { type InstallKind, isGuardScript } from '../output/hook-script.ts';
import { isObject, type JsonObject } from '../util/data.ts';

export interface Registration {
  event: string;
  matcher?: string;
  handler: JsonObject;
  command: string;
  /** The guard's file name. */
  script: string;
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
        const script = generatedScript(command, [home]);
        const matcher = typeof group.matcher === 'string' ? group.matcher : undefined;
        return script === undefined || !isGuardScript(script) ? [] : [{ event, matcher, handler, command, script }];
      }),
    ),
  );
}
