import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Span } from '../matching/encodings.js';

/** The part of secretlint's interface that its scanners use. Its own runner is asynchronous, and made for files. */
interface Rule {
  readonly meta: { readonly id: string; readonly type: string };
  create(
    context: { createTranslator(): () => string; report(found: { range: [number, number] }): void },
    options: object,
  ): { file(source: { content: string; filePath: string; ext: string }): void };
}

/** These rules read whole files, or find what shapes.ts finds more narrowly. */
const LEFT_OUT = /-(aws|gcp|privatekey|basicauth|database-connection-string|filter-comments)$/;

/** What the rule set lacks: JSON Web Tokens, and Stripe's secret keys. */
const MORE_TOKENS =
  /(?<![\w-])(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}|[sr]k_(live|test)_[A-Za-z0-9]{16,})/g;

/** The rules' patterns are not ours to vouch for, so they see only words of a bounded length. */
const IN_WORD = /[^\s"'`,;<>(){}[\]\\]/.source;
const WORD = new RegExp(`(?<!${IN_WORD})${IN_WORD}{20,4096}(?!${IN_WORD})`, 'g');

/** Asking the rules costs far more than this, and names and ARNs have nothing so random. */
const LOOKS_RANDOM = /[A-Za-z0-9]{20}|[a-z][A-Z][\w-]{12}/;
const NO_TOKEN = /^(arn:|[0-9a-f]+$)/;

let reported: Span[] = [];
const scanners = (rules as unknown as Rule[])
  .filter(({ meta }) => !LEFT_OUT.test(meta.id))
  .map((rule) =>
    rule.create(
      {
        createTranslator: () => () => '',
        report: ({ range: [start, end] }) => reported.push({ start, end }),
      },
      {},
    ),
  );

function tokensInWord(content: string): Span[] {
  reported = Array.from(content.matchAll(MORE_TOKENS), ({ 0: { length }, index }) => ({
    start: index,
    end: index + length,
  }));
  for (const scanner of scanners) scanner.file({ content, filePath: '', ext: '' });
  return reported;
}

/** Tokens that their issuers make recognisable, such as GitHub's and Slack's. */
export function* wellKnownTokens(text: string): Generator<Span> {
  if (!LOOKS_RANDOM.test(text)) return;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (NO_TOKEN.test(word) || !LOOKS_RANDOM.test(word) || !/[-_.]/.test(word)) continue;
    for (const { start, end } of tokensInWord(word)) yield { start: index + start, end: index + end };
  }
}
