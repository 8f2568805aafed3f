import { FlagOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { ShortList } from '../ui/short-list.js';
import { ActionButton } from './action-button.js';
import { ActionForm } from './action-form.js';
import { StateEdit } from './state-edit.js';

export function UntaintAction({ state, address }: { state: string; address: string }): ReactNode {
  return (
    <ActionButton icon={FlagOff} label="Untaint" title={`Untaint ${address}`}>
      {(close) => (
        <StateEdit state={state} command={['untaint', address]}>
          <ActionForm
            verb="Untaint"
            preview={(client) => client.resources.show(state, { address: `${address}.tainted` }).all()}
            act={(client, objects, reason) =>
              client.edits.untaint(state, { target: [address], reason, expectedVersion: objects[0]?.version })
            }
            onDone={close}
          >
            {(objects) => (
              <>
                <p>
                  The next apply keeps this object as it is. If a failed create tainted it, check first that
                  it works.
                </p>
                <ShortList items={objects}>
                  {(object) => <code className="wrap">{object.address}</code>}
                </ShortList>
              </>
            )}
          </ActionForm>
        </StateEdit>
      )}
    </ActionButton>
  );
}
