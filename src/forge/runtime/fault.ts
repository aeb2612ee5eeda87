/** Why a step was not done, and how to mend it. Its message is fit to show: it holds no secret. */
export class Fault extends Error {
  /** The forge's HTTP status, or `silence` if it gave no answer. */
  readonly answer: number | 'silence' | undefined;

  constructor(message: string, answer?: number | 'silence') {
    super(message);
    this.answer = answer;
  }
}

export function isAnswer(error: unknown, ...answers: Fault['answer'][]): boolean {
  return error instanceof Fault && answers.includes(error.answer);
}

/** Undefined where the forge says that there is no such thing. GitHub answers 410 for a deleted issue. */
export async function unlessAbsent<Value>(request: Promise<Value>): Promise<Value | undefined> {
  try {
    return await request;
  } catch (error) {
    if (isAnswer(error, 404, 410)) return undefined;
    throw error;
  }
}
