import { Shield, ShieldOff, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Check } from '#client';
import { useView } from '../navigation/use-view.js';
import { Notice } from '../ui/notice.js';
import { ActionButton } from './action-button.js';
import { ConfirmForm } from './confirm-form.js';

function BlockingForm({ check, onDone }: { check: Check; onDone: () => void }): ReactNode {
  // What is confirmed must be what was read, even if someone else switches it meanwhile.
  const [blocking] = useState(!check.blocking);
  return (
    <ConfirmForm
      verb={blocking ? 'Make blocking' : 'Stop blocking'}
      act={(client) => client.checks.setBlocking(check.name, blocking)}
      onDone={onDone}
    >
      <Notice tone="warn">
        {blocking
          ? 'A recorded apply will be refused if it adds a violation, or if the check cannot run. Old violations block nothing.'
          : 'New violations will still be reported, but no apply will be refused for them.'}
      </Notice>
    </ConfirmForm>
  );
}

export function BlockingAction({ check }: { check: Check }): ReactNode {
  return (
    <ActionButton
      icon={check.blocking ? ShieldOff : Shield}
      label={check.blocking ? 'Stop blocking' : 'Make blocking'}
      title={`Change whether ${check.name} blocks`}
    >
      {(close) => <BlockingForm check={check} onDone={close} />}
    </ActionButton>
  );
}

export function RemoveCheckAction({ name }: { name: string }): ReactNode {
  const { replace } = useView();
  return (
    <ActionButton icon={Trash2} label="Remove" title={`Remove ${name}`}>
      {(close) => (
        <ConfirmForm
          verb="Remove"
          act={(client) => client.checks.remove(name)}
          onDone={() => {
            close();
            replace({ check: undefined });
          }}
        >
          <Notice tone="warn">It will no longer run or block. Its events stay in the audit log.</Notice>
        </ConfirmForm>
      )}
    </ActionButton>
  );
}
