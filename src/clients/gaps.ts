import type { Problem } from '../diagnostics/types.ts';
import type { Model } from '../model/model.ts';
import { unique } from '../util/data.ts';
import { pluginGaps } from './claude/plugin/gaps.ts';
import { piGaps } from './pi/gaps.ts';

const GAPS = { claude: (): Problem[] => [], plugin: pluginGaps, pi: piGaps };

/**
 * What the policy says and a target cannot hold. Each is a warning of `gen` and a line of POLICY.md,
 * where `silence` does not reach, so each message is a Markdown-free sentence that stands alone.
 */
export function targetGaps(model: Model): (Problem & { target: string })[] {
  return unique(model.project.policy.targets).flatMap((target) =>
    GAPS[target](model).map((gap) => ({ ...gap, target })),
  );
}
