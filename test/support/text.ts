import fc from 'fast-check';

const PIECES = [
  ...['a', 'dev', 'é', '😀', ' ', '  ', '\n', '\t', '\r', '\u2028', '\u0085', '\u007f', '\ufeff', '\u00a0'],
  ...[
    "'",
    '"',
    '\\',
    '\\n',
    '`touch pwned`',
    '$(touch pwned)',
    '$HOME',
    '%s',
    '*',
    '?',
    '[a]',
    ';',
    '|',
    '&',
    '>',
    '(',
    ')',
  ],
  ...[
    '---',
    '...',
    ': ',
    ' #',
    '- ',
    '{{x}}',
    '{',
    '!',
    '@',
    'null',
    'no',
    '1',
    '0x1',
    '~',
    '<<',
    '=',
    '-->',
    '"agent_type":"dev"',
  ],
];

/** Text with all that is special to a shell, YAML, JSON, Markdown or Handlebars. */
export const awkwardText = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 })
  .map((pieces) => pieces.join(''))
  .filter((text) => text.trim() !== '');
