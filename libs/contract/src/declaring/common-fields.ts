import { flag, listOf, optional, text, wholeNumber } from './fields.js';

const DEFAULT_PAGE_SIZE = 200;
const MAX_PAGE_SIZE = 1000;

export const PAGING = {
  cursor: optional(text('The nextCursor of the previous page.')),
  limit: optional(
    wholeNumber('The size of the page.', { minimum: 1, maximum: MAX_PAGE_SIZE, default: DEFAULT_PAGE_SIZE }),
  ),
};

export const AT = {
  at: optional(text('A version, a time, or an age such as 2d. The newest version by default.')),
};

export const TIME = { at: optional(text('A time, or an age such as 2d. Now by default.')) };

export const SQL = { sql: text("One SELECT, in SQLite's dialect.", { maxLength: 50_000 }) };

export const REVEAL = { reveal: flag('Show secrets. Closed to readers, and recorded.') };

export const TARGETS = { target: optional(listOf(text('Only what these targets select.'))) };

export const NAME_FORM = {
  maxLength: 100,
  form: {
    pattern: /^[\p{L}\p{N}][\p{L}\p{N}._@+-]*$/u,
    wording: 'be letters and digits, with any of . _ @ + -',
  },
};

export const SCOPE = {
  scope: optional(
    text('A glob over state names, in which * matches anything. Every state by default.', {
      minLength: 1,
      maxLength: 1000,
    }),
  ),
};

export const EDIT_TERMS = {
  reason: optional(text('Why; kept with the version.')),
  expectedVersion: optional(wholeNumber('Fail unless this is still the newest version.')),
  stage: flag('For a mirrored state: stage the edit for the engine to push.'),
};
