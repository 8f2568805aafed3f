import { Play, Square } from 'lucide-react';
import { lazy, Suspense, useRef, type KeyboardEvent, type ReactNode } from 'react';
import type { QueryTable } from '#client';
import type { Question } from './question.js';
import { TimePicker } from './time-picker.js';

const SqlEditor = lazy(async () => ({ default: (await import('./editor/sql-editor.js')).SqlEditor }));

const RUN_KEYS = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘ Enter' : 'Ctrl Enter';

interface Props {
  draft: Question;
  tables: readonly QueryTable[] | undefined;
  isRunning: boolean;
  onChange: (changes: Partial<Question>) => void;
  onRun: () => void;
  onCancel: () => void;
}

/** By way of the form, so that a half-filled time is refused and not taken for now. */
function runOnKeys(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

export function QueryForm({ draft, tables, isRunning, onChange, onRun, onCancel }: Props): ReactNode {
  const isBlank = draft.sql.trim() === '';
  const runButton = useRef<HTMLButtonElement>(null);
  const cancel = (): void => {
    // Its button goes, and would take the focus with it.
    runButton.current?.focus();
    onCancel();
  };
  const loading = (
    <div className="sql-editor empty loading muted" role="status">
      Loading…
    </div>
  );
  return (
    <form
      aria-label="Query"
      onKeyDown={runOnKeys}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isBlank) onRun();
      }}
    >
      <Suspense fallback={loading}>
        <SqlEditor value={draft.sql} tables={tables} onChange={(sql) => onChange({ sql })} />
      </Suspense>
      <div className="bar query-terms">
        <div className="line">
          <button
            ref={runButton}
            className="button primary"
            disabled={isBlank}
            aria-keyshortcuts="Control+Enter Meta+Enter"
          >
            <Play /> Run
          </button>
          {isRunning ? (
            <button type="button" className="button" onClick={cancel}>
              <Square /> Cancel
            </button>
          ) : (
            <kbd className="fixed">{RUN_KEYS}</kbd>
          )}
        </div>
        <label className="line">
          <span className="muted">Scope</span>
          <input
            className="scope"
            placeholder="All, or prod/*"
            spellCheck={false}
            value={draft.scope}
            onChange={(event) => onChange({ scope: event.target.value })}
          />
        </label>
        <TimePicker at={draft.at} zone={draft.zone} onChange={onChange} />
      </div>
    </form>
  );
}
