import MarkdownIt from 'markdown-it';
import fc from 'fast-check';
import { planAsMarkdown } from './markdown.js';

const change = (address: string, action: string, ...values: string[]): any => ({
  ...{ address, action, replacePaths: [], unknown: [] },
  fields: values.map((after, index) => ({ path: `field${index}`, after })),
});

function markdownOf(changes: any[], text = 'plain'): string {
  const run: any = {
    ...{ id: '0'.repeat(36), state: text, actor: text, git: { commit: 'abc', branch: text } },
    effects: { text: 'some', plan: 'complete' },
    diagnostics: [{ severity: 'warning', summary: text, detail: text }],
  };
  const review: any = {
    status: 'closed',
    verdicts: [{ actor: text, time: '', verdict: 'rejected', reason: text }],
  };
  return planAsMarkdown({ run, changes, outputs: [], drift: [], checks: [], review, link: undefined }).join(
    '\n',
  );
}

/** What a CommonMark parser makes of it, without the contents of code. */
function structureOf(markdown: string): string {
  return new MarkdownIt({ html: true, linkify: true })
    .render(markdown)
    .replace(/<code[^>]*>[^]*?<\/code>/g, '<code/>');
}

describe('a plan as a comment', () => {
  it("keeps users' text in code, whatever it holds", () => {
    const pieces = [
      '`',
      '```',
      '~~~',
      '\n',
      '\r',
      ' ',
      '<img src=x>',
      '-->',
      '[a](b)',
      '@team',
      '#1',
      '/merge',
      '|',
      '\\',
      '*',
      'a',
    ];
    const expected = structureOf(markdownOf([change('a', 'create', 'b')]));
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 8 }), (text) => {
        const markdown = markdownOf([change(text, 'create', text)], text);
        expect(structureOf(markdown)).toBe(expected);
        expect(markdown).not.toMatch(/^\//m);
      }),
      { seed: 20, numRuns: 500 },
    );
  });

  it("fits GitHub's limit, says what it leaves out, and gives the room to deletes first", () => {
    const values = Array<string>(100).fill('é😀`'.repeat(500));
    const creates = Array.from({ length: 3000 }, (_, index) =>
      change(`thing.new[${index}]`, 'create', ...values.slice(0, 2)),
    );
    const deletes = Array.from({ length: 200 }, (_, index) =>
      change(`thing.old[${index}]`, 'delete', ...values),
    );
    const markdown = markdownOf([...creates, ...deletes]);
    expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(65_536);
    expect(markdown.match(/^- thing\.old/gm)).toHaveLength(200);
    const listed = markdown.match(/^\+ thing\.new/gm)!.length;
    expect(markdown).toContain(
      `Left out, to fit a comment: ${3000 - listed} more, and the values of ${listed}.`,
    );
  });
});
