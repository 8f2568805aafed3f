import { Eye, EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AllowRequest, SecretAllowance } from '#client';
import { Notice } from '../ui/notice.js';
import { ActionButton } from './action-button.js';
import { ActionForm } from './action-form.js';

export function AllowValueAction({
  state,
  place,
}: {
  state: string;
  place: Omit<AllowRequest, 'reason'>;
}): ReactNode {
  return (
    <ActionButton icon={Eye} label="Allow" title={`Declare ${place.path} harmless`}>
      {(close) => (
        <ActionForm
          verb="Allow"
          preview={() => Promise.resolve(place)}
          act={(client, shown, reason) => client.secrets.allow(state, { ...shown, reason })}
          onDone={close}
        >
          {() => (
            <Notice tone="warn">
              Every reader of this state will see the hidden value wherever it is not marked, in every
              version.
            </Notice>
          )}
        </ActionForm>
      )}
    </ActionButton>
  );
}

export function DisallowValueAction({
  state,
  allowance,
}: {
  state: string;
  allowance: SecretAllowance;
}): ReactNode {
  return (
    <ActionButton icon={EyeOff} label="Hide again" title={`Hide ${allowance.path} again`}>
      {(close) => (
        <ActionForm
          verb="Hide again"
          preview={() => Promise.resolve(allowance)}
          act={(client, { id }, reason) => client.secrets.disallow(state, id, reason)}
          onDone={close}
        >
          {({ actor, reason }) => (
            <p className="wrap">
              {actor} allowed it: {reason}
            </p>
          )}
        </ActionForm>
      )}
    </ActionButton>
  );
}
