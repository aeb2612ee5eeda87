import { CATALOGUE } from '../diagnostics/catalogue.ts';
import type { Diagnostic, PolicyPath, Problem } from '../diagnostics/types.ts';
import { decodeText, toBytes } from '../util/decode.ts';
import { toLf } from '../util/words.ts';
import { readInputs } from './inputs.ts';
import { MAX_POLICY_BYTES } from './limits.ts';
import type { PolicySource, Project } from './project.ts';
import { validate } from './validate.ts';
import { parseYaml, type TextProblem } from './yaml/parse.ts';
import { type Locate, locator, positionsIn } from './yaml/positions.ts';
import { toData } from './yaml/to-data.ts';

export interface Loaded {
  /** Absent if the text cannot be read as a policy at all. */
  project?: Project;
  locate: Locate;
  /** Faults in the text. */
  diagnostics: Diagnostic[];
  /** Faults in the data. */
  problems: Problem[];
  /** The parts of the policy that are missing from `project` because they are at fault. */
  dropped: PolicyPath[];
}

function withoutProject(file: string, text: string, problems: TextProblem[]): Loaded {
  const positionAt = positionsIn(text);
  const diagnostics = problems.map(({ code, offset, end, message, hint }) => {
    return { severity: CATALOGUE[code].severity, code, file, ...positionAt(offset, end), message, hint };
  });
  return { locate: () => positionAt(0), diagnostics, problems: [], dropped: [] };
}

export function loadPolicy(source: PolicySource): Loaded {
  const { file, bytes } = source;
  if (bytes.length > MAX_POLICY_BYTES) {
    const hint = 'Move prompts into files of their own, with "prompt: {file: path}".';
    return withoutProject(file, '', [{ code: 'too-large', offset: 0, message: 'The policy is over 10 MB.', hint }]);
  }
  const decoded = decodeText(bytes);
  if (decoded === undefined) {
    const lossy = toLf(toBytes(bytes).toString());
    const offset = Math.max(0, lossy.search(/[\0\ufffd]/));
    const message = 'The policy is not UTF-8 text.';
    return withoutProject(file, lossy, [{ code: 'bad-encoding', offset, message, hint: 'Save it as UTF-8.' }]);
  }

  const text = toLf(decoded);
  const { document, problems: syntaxProblems } = parseYaml(text);
  if (document === undefined) return withoutProject(file, text, syntaxProblems);
  const { data, targets, problems: textProblems } = toData(document.contents, text);
  const loaded = withoutProject(file, text, textProblems);
  if (data === undefined) return loaded;

  const locate = locator(document.contents, targets, positionsIn(text));
  const { policy, problems, dropped } = validate(data);
  if (policy === undefined) return { ...loaded, locate, problems };
  const inputs = readInputs(policy, source, locate);
  return { ...loaded, locate, project: inputs.project, problems: [...problems, ...inputs.problems], dropped };
}
