import type { LogEvent } from '#client';

/** What the events of mirrors, workspaces and protections mean, which their names and fields alone do not say. */
export function meaningOf({ type, data }: LogEvent): string | undefined {
  const location = typeof data.location === 'string' ? data.location : 'its backend';
  const version = typeof data.version === 'number' ? `v${data.version}` : undefined;
  switch (type) {
    case 'StateMirrored':
      return `The state lives at ${location}, and its history is kept here.`;
    case 'NameAccepted':
      return `This name for ${location} was chosen with a limited token, and is now accepted by one for all states.`;
    case 'StateMigrated':
      return `The state has moved here from ${location}.`;
    case 'StateCopied':
      return `An outside write${typeof data.who === 'string' ? ` by ${data.who}` : ''} was copied as ${version}.`;
    case 'CopyMatched':
      return version
        ? `What the backend gave is ${version}, so nothing was added.`
        : 'What the backend gave added no version.';
    case 'ApplyAnnounced':
      return "A recorded apply is about to write to the state's own backend.";
    case 'EditStaged':
      return "An edit is ready for the engine to push to the state's own backend.";
    case 'UnapprovedWriteFound':
      return `The state is protected, and no approval of ${version} is known.`;
    case 'WorkspaceNameTaken':
      return `The workspace of this name now leads to ${typeof data.by === 'string' ? data.by : 'another state'}.`;
    case 'WorkspaceNameFreed':
      return 'The workspace of this name leads to this state again.';
    case 'ApplyCleared':
      return "The server let this run's apply begin.";
    default:
      return undefined;
  }
}
