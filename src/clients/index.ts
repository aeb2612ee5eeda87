import type { Problem } from '../diagnostics/types.ts';
import type { Model } from '../model/model.ts';
import { inFolder, type OutputFile } from '../output/file.ts';
import { unique } from '../util/data.ts';
import { claude } from './claude/index.ts';
import { managed } from './claude/managed.ts';
import { plugin } from './claude/plugin.ts';
import type { Client } from './client.ts';
import { pi } from './pi/index.ts';
import type { Target } from './targets.ts';

const CLIENTS: Record<Target, Client> = { claude, plugin, managed, pi };

/** The policy's targets, each with its adapter. */
export function clientsOf({ project }: Model): [Target, Client][] {
  return unique(project.policy.targets).map((target) => [target, CLIENTS[target]]);
}

/** Each target's files, in a folder of its name. */
export function targetFiles(model: Model): OutputFile[] {
  return clientsOf(model).flatMap(([target, client]) => inFolder(target, client.files(model)));
}

export function targetProblems(model: Model): Problem[] {
  return clientsOf(model).flatMap(([, client]) => [...client.errors(model), ...client.limits(model)]);
}
