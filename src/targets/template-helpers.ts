import { oneLine, shellQuote } from '../text/escape.ts';

/** What every template can call. */
export const helpers = { sh: shellQuote, comment: oneLine };
