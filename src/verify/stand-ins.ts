// Stand-ins for the commands of checks, for git and for the forge, none of which a scratch folder could answer for.
import { type OutputFile, plainFile } from '../output/file.ts';
import { HOOKS_FOLDER } from '../output/hook-script.ts';
import { toBytes } from '../util/decode.ts';
import { FAILING_PREFIX } from './workspace.ts';

const CHECKS_BUNDLE = `${HOOKS_FOLDER}/checks.cjs`;

/** Each such question becomes a command that looks for a file in HOME, which the bundle then runs as any other. */
const WRAPPER = `
{
  const { runCheck } = module.exports;
  module.exports = {
    runCheck(question, context) {
      if (question.kind === 'script') return runCheck(question, context);
      const condition = question.state ?? question.kind;
      const line = '[ ! -e "$HOME/${FAILING_PREFIX}' + condition + '" ]';
      const failure = runCheck({ kind: 'command', line, timeout: 10, folder: context.cwd, files: [] }, context);
      return failure && 'the stand-in for "' + condition + '" failed.';
    },
  };
}
`;

export function withStandIns(files: readonly OutputFile[]): OutputFile[] {
  return files.map((file) =>
    file.path === CHECKS_BUNDLE ? plainFile(file.path, Buffer.concat([toBytes(file.content), toBytes(WRAPPER)])) : file,
  );
}
