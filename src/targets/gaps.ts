import type { Model } from './output.ts';

/** For POLICY.md: one Markdown-free sentence for each thing that the plugin or pi target cannot enforce. */
export function targetGaps(_model: Model): { target: string; message: string }[] {
  return [];
}
