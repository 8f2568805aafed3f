import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const PARTS = EditorView.theme({
  '&': { maxHeight: '32vh', background: 'var(--raised)' },
  '&.cm-focused': { outline: '2px solid var(--accent)' },
  '.cm-scroller': { overflow: 'auto', font: '12.5px / 1.6 var(--mono)' },
  '.cm-content, .cm-gutter': { minHeight: '116px' },
  '.cm-content': { padding: '8px 0', caretColor: 'var(--text)' },
  '.cm-gutters': { borderColor: 'var(--line)', background: 'var(--sunken)', color: 'var(--muted)' },
  '.cm-lineNumbers .cm-gutterElement': { minWidth: '32px', paddingRight: '8px' },
  '.cm-placeholder': { color: 'var(--muted)' },
  '&.cm-focused .cm-matchingBracket': { background: 'var(--selected)' },
  '.cm-tooltip': { border: '1px solid var(--line-strong)', background: 'var(--raised)' },
  '.cm-tooltip.cm-tooltip-autocomplete > ul': { font: '12.5px var(--mono)' },
  '.cm-tooltip.cm-tooltip-autocomplete > ul > li': { padding: '3px 8px' },
  '.cm-tooltip-autocomplete ul li[aria-selected]': {
    background: 'var(--accent-solid)',
    color: 'var(--on-solid)',
  },
  '.cm-completionDetail': { marginLeft: '12px' },
});

const SYNTAX = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName, tags.standard(tags.name)], color: 'var(--accent)' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--warn)' },
  { tag: tags.comment, color: 'var(--muted)', fontStyle: 'italic' },
]);

/** Its colours are the page's variables, so it follows light and dark. */
export const THEME: Extension = [PARTS, syntaxHighlighting(SYNTAX)];
