// The entry point of labels.cjs: node labels.cjs TRANSITION
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsePayload } from '../../clients/claude/facts/payload.ts';
import { REPAIR_ADVICE } from '../../output/protocol.ts';
import { errorMessage, getOwn } from '../../util/data.ts';
import { oneLine } from '../../util/escape.ts';
import { readStdin } from '../../util/system.ts';
import { shorten } from '../../util/words.ts';
import { answerJson, type Report } from './answer.ts';
import { CONFIG_FILE, EXIT_ANSWERED, type LabelConfig } from './config.ts';
import { runTransition } from './transition.ts';

async function report(name: string): Promise<Report | undefined> {
  try {
    const payload = parsePayload(readStdin());
    const config: LabelConfig = JSON.parse(readFileSync(join(__dirname, CONFIG_FILE), 'utf8').replace(/^\ufeff/, ''));
    const transition = getOwn(config.transitions, name);
    if (transition === undefined) throw new Error(`${CONFIG_FILE} has no such transition`);
    return await runTransition(config, transition, payload);
  } catch (error) {
    // The parser's message quotes the text, which may hold anything.
    const cause = error instanceof SyntaxError ? `the payload or ${CONFIG_FILE} is not JSON` : errorMessage(error);
    return { trouble: `Did not update the issue, because ${shorten(oneLine(cause), 300)}. ${REPAIR_ADVICE}` };
  }
}

const name = process.argv[2] ?? '';
report(name).then((said) => {
  // A name look-up that hangs would keep the process alive after its request has timed out.
  process.stdout.write(said === undefined ? '' : answerJson(name, said), () => process.exit(EXIT_ANSWERED));
});
