import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { AddCheck } from '#client';
import { linkTo } from '../navigation/links.js';
import { useMayChangeChecks } from '../session/context.js';
import { ActionButton } from './action-button.js';
import { ConfirmForm } from './confirm-form.js';

function checkIn(fields: FormData): AddCheck {
  const text = (name: string): string => (fields.get(name) as string).trim();
  return {
    name: text('name'),
    sql: text('sql'),
    scope: text('scope') || undefined,
    blocking: fields.has('blocking'),
    history: fields.has('history'),
  };
}

/** `sql` and `scope` are what the form starts with. */
export function AddCheckAction({
  label,
  sql,
  scope,
}: {
  label: string;
  sql?: string;
  scope?: string;
}): ReactNode {
  const [, navigate] = useLocation();
  if (!useMayChangeChecks()) return null;
  return (
    <ActionButton icon={Plus} label={label} title={label}>
      {(close) => (
        <ConfirmForm
          verb="Add"
          act={(client, fields) => client.checks.add(checkIn(fields))}
          onDone={({ name }) => {
            close();
            navigate(linkTo('checks', { check: name }));
          }}
        >
          <label className="field">
            Name
            <input
              name="name"
              required
              maxLength={100}
              placeholder="buckets-are-versioned"
              autoComplete="off"
              spellCheck={false}
            />
          </label>
          <label className="field">
            Statement
            <textarea name="sql" required rows={6} spellCheck={false} defaultValue={sql} />
          </label>
          <p className="muted">
            It runs on one state at a time, and each row is a violation. Its column <code>address</code> names
            the object.
          </p>
          <label className="field">
            States
            <input
              name="scope"
              placeholder="All, or a glob such as prod/*"
              spellCheck={false}
              defaultValue={scope}
            />
          </label>
          <label className="line">
            <input type="checkbox" name="blocking" />
            Blocking: refuse a recorded apply that adds a violation, or on which the check cannot run
          </label>
          <label className="line">
            <input type="checkbox" name="history" />
            Also run it on every earlier version, so that old violations say since when
          </label>
        </ConfirmForm>
      )}
    </ActionButton>
  );
}
