import { Pencil, Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Protect, Protection } from '#client';
import { Notice } from '../ui/notice.js';
import { ActionButton } from './action-button.js';
import { ConfirmForm } from './confirm-form.js';

function protectionIn(fields: FormData): Protect {
  const text = (name: string): string => (fields.get(name) as string).trim();
  const actors = (name: string): string[] =>
    text(name)
      .split(/[,\n]/)
      .flatMap((actor) => actor.trim() || []);
  return {
    scope: text('scope'),
    approvals: Number(text('approvals')),
    approvers: actors('approvers'),
    required: actors('required'),
    branch: text('branch') || undefined,
    clean: fields.has('clean'),
    noDoubts: fields.has('noDoubts'),
  };
}

const TYPED = { spellCheck: false, autoComplete: 'off' } as const;

/** With `old`, it changes that protection. */
export function ProtectAction({ old }: { old?: Protection }): ReactNode {
  const label = old ? 'Change' : 'Protect states';
  return (
    <ActionButton icon={old ? Pencil : Plus} label={label} title={old ? `Change ${old.scope}` : label}>
      {(close) => (
        <ConfirmForm
          verb="Protect"
          act={(client, fields) => client.protections.set(protectionIn(fields))}
          onDone={close}
        >
          <label className="field">
            States
            <input
              name="scope"
              required
              readOnly={old !== undefined}
              placeholder="A glob, such as prod/*"
              defaultValue={old?.scope}
              {...TYPED}
            />
          </label>
          <label className="field">
            Approvals, besides the planner
            <input
              name="approvals"
              type="number"
              required
              min={0}
              max={10}
              defaultValue={old?.approvals ?? 1}
            />
          </label>
          <label className="field">
            Approvers
            <input
              name="approvers"
              placeholder="Every writer, or actors and globs between commas"
              defaultValue={old?.approvers.join(', ')}
              {...TYPED}
            />
          </label>
          <label className="field">
            Required as well
            <input
              name="required"
              placeholder="Actors between commas, such as a policy tool"
              defaultValue={old?.required.join(', ')}
              {...TYPED}
            />
          </label>
          <label className="field">
            Branch
            <input name="branch" placeholder="Any" defaultValue={old?.branch} {...TYPED} />
          </label>
          <label className="line">
            <input type="checkbox" name="clean" defaultChecked={old?.clean} />
            Only from a checkout without uncommitted changes
          </label>
          <label className="line">
            <input type="checkbox" name="noDoubts" defaultChecked={old?.noDoubts} />
            Only while the state has no open doubts
          </label>
        </ConfirmForm>
      )}
    </ActionButton>
  );
}

export function UnprotectAction({ scope }: { scope: string }): ReactNode {
  return (
    <ActionButton icon={Trash2} label="Remove" title={`Remove the protection ${scope}`}>
      {(close) => (
        <ConfirmForm verb="Remove" act={(client) => client.protections.remove(scope)} onDone={close}>
          <Notice tone="warn">
            Where no other protection covers them, any writer can then apply to these states and edit them.
          </Notice>
        </ConfirmForm>
      )}
    </ActionButton>
  );
}
