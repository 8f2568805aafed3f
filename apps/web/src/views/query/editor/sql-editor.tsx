import {
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { Compartment, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { useEffect, useEffectEvent, useLayoutEffect, useRef, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import type { QueryTable } from '#client';
import { sqlOver } from './language.js';
import { THEME } from './theme.js';
import { TYPING_OVER } from './typing-over.js';

interface Props {
  value: string;
  /** Absent until they are loaded. */
  tables: readonly QueryTable[] | undefined;
  onChange: (value: string) => void;
}

const LANGUAGE = new Compartment();

const EDITING: Extension = [
  // The form around the editor hears this key too, and runs the statement. It must not also add a line.
  keymap.of([{ key: 'Mod-Enter', run: (view) => closeCompletion(view) || true }]),
  // Tab is left unbound, so that it leaves the editor.
  keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
  history(),
  lineNumbers(),
  highlightSpecialChars(),
  bracketMatching(),
  closeBrackets(),
  autocompletion({ icons: false }),
  placeholder('SELECT state, address FROM resources'),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ 'aria-label': 'SQL', tabindex: '0' }),
  TYPING_OVER,
  THEME,
];

export function SqlEditor({ value, tables, onChange }: Props): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);
  // React would take its time over an edit, and a quick Ctrl-Enter would then run the text before it.
  const announce = useEffectEvent((text: string) => text !== value && flushSync(() => onChange(text)));

  useLayoutEffect(() => {
    if (!host.current) return undefined;
    // In a document CodeMirror adds a <style>, which the Content-Security-Policy refuses. In a shadow root it does not.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: 'open' });
    const listener = EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) announce(state.doc.toString());
    });
    const view = new EditorView({ root, parent: root, extensions: [EDITING, LANGUAGE.of([]), listener] });
    editor.current = view;
    return () => view.destroy();
  }, []);
  useLayoutEffect(() => {
    const view = editor.current;
    if (view && view.state.doc.toString() !== value)
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: value } });
  }, [value]);
  useEffect(() => {
    editor.current?.dispatch({ effects: LANGUAGE.reconfigure(sqlOver(tables ?? [])) });
  }, [tables]);

  return <div ref={host} className="sql-editor" data-field />;
}
