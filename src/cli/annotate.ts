import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { checkoutOf } from '../engine/machine/checkout.ts';
import { type Annotation, formatAnnotation } from '../report/annotations.ts';
import { isInside, withSlashes } from '../util/paths.ts';
import { realPath } from '../util/system.ts';
import { print } from './io.ts';

/** GitHub wants a path from the root of the checkout. A preset, or a file that is missing or outside, has none. */
function located(annotation: Annotation, root: string): Annotation {
  const { severity, title, message, file } = annotation;
  if (file === undefined || !existsSync(file) || !isInside(realPath(file), root)) return { severity, title, message };
  return { ...annotation, file: withSlashes(relative(root, realPath(file))) };
}

/** Each `file` is absolute, or relative to the current folder. */
export function annotate(annotations: readonly Annotation[]): void {
  const root = realPath(checkoutOf(process.cwd())?.root ?? process.cwd());
  for (const annotation of annotations) print(formatAnnotation(located(annotation, root)));
}
