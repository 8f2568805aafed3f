import type { Operation, Workspace, WorkspaceName, WorkspacePlace, WorkspaceSettings } from '#contract';

type OnState<Input = unknown> = Input & { readonly state: string };

/** What the cloud protocol needs beside the `engineOperations`. None waits for a projection. */
export const cloudOperations = {
  find: { summary: 'Where a workspace leads', needs: 'read-backend' } as Operation<
    WorkspaceName,
    WorkspacePlace,
    'read-backend'
  >,
  describe: { summary: 'What the engine may know of a workspace', needs: 'read-backend' } as Operation<
    OnState,
    { readonly workspace: Workspace; readonly version?: number },
    'read-backend'
  >,
  set: { summary: 'Make a workspace, or tag it', needs: 'plan' } as Operation<
    OnState<WorkspaceSettings>,
    Workspace,
    'plan'
  >,
  delete: { summary: 'Delete a workspace', needs: 'write' } as Operation<
    OnState<{ readonly force: boolean }>,
    void,
    'write'
  >,
  announceWrite: { summary: 'Say what will be written', needs: 'write', lateDeposit: true } as Operation<
    OnState<{ readonly md5: Buffer }>,
    void,
    'write'
  >,
};
