import { handleCommand, handleQuery, type Feature } from '#bus';
import { workspaceOperations, type WorkspaceName } from '#contract';
import { commitToState, currentVersion, requireHosted, stateHead, USE_ITS_BACKEND } from '#features/states';
import { aliasOfLocation } from '#redaction';
import type { Projection } from '#store';
import { workspaceLocation } from '#terraform';
import { announceWrite } from './announce-write.js';
import { bindWorkspace, unbindWorkspace } from './binding.js';
import { deleteWorkspace } from './deletion.js';
import { decideSettings } from './domain/workspace.js';
import { findWorkspace, FROM_THE_INDEX, listWorkspaces, workspaceOf } from './find.js';
import { cloudOperations } from './operations.js';

const FROM_STREAMS = { fromStreams: true } as const;

/** A state that reads a bound workspace inherits the secrets of the state behind it. */
const bindingsProjection: Projection = {
  revision: 1,
  aliases: { WorkspaceBound: (name) => aliasOfLocation(workspaceLocation(name as WorkspaceName)) },
};

/** States as the `cloud` block and the `remote` backend know them. Their events are in the state's own stream. */
export const workspacesFeature: Feature = {
  projections: [bindingsProjection],
  handlers: [
    handleQuery(workspaceOperations.listWorkspaces, listWorkspaces, FROM_THE_INDEX),
    handleQuery(workspaceOperations.findWorkspace, findWorkspace, FROM_STREAMS),
    handleCommand(workspaceOperations.bindWorkspace, async ({ ledger, caller, read }, binding) => {
      // A misspelt state would be an empty workspace, and reading fails for one.
      await read({ evenSetAside: true });
      return bindWorkspace(ledger, caller, binding);
    }),
    handleCommand(workspaceOperations.unbindWorkspace, ({ ledger, caller }, binding) =>
      unbindWorkspace(ledger, caller, binding),
    ),
    handleQuery(cloudOperations.find, findWorkspace, FROM_STREAMS),
    handleQuery(
      cloudOperations.describe,
      async (reader) => {
        const head = await reader.inspect((ledger) => stateHead(ledger, reader.state));
        requireHosted(head, USE_ITS_BACKEND);
        return { workspace: workspaceOf(reader.state, head), version: currentVersion(head)?.version };
      },
      FROM_STREAMS,
    ),
    handleCommand(cloudOperations.set, async ({ ledger, caller }, { state, ...settings }) => {
      const { head } = await commitToState(ledger, state, caller, (head) => decideSettings(head, settings));
      return workspaceOf(state, head);
    }),
    handleCommand(cloudOperations.delete, ({ ledger, caller }, deletion) =>
      deleteWorkspace(ledger, caller, deletion),
    ),
    handleCommand(cloudOperations.announceWrite, ({ ledger, caller }, write) =>
      announceWrite(ledger, caller, write),
    ),
  ],
};
