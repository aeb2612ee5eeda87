import { oneLine, shellQuote } from '../util/escape.ts';

/** What every template can call. */
export const helpers = { sh: shellQuote, comment: oneLine };
