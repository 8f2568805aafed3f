import { sql } from 'kysely';
import { pageOf, type Paging, type QueryOptions } from '#bus';
import type { Page, Workspace, WorkspaceName, WorkspacePlace } from '#contract';
import { hasCode, LedgerError, mayOn, reaches } from '#core';
import { stateAggregate, stateHead, type StateHead } from '#features/states';
import type { Reader } from '#redaction';
import { listPartitions, type Ledger } from '#store';
import { defaultStateOf, isWorkspace } from './domain/workspace.js';

/** The index has every state's name, and the rest is read from the streams. So no large state holds `init` up. */
export const FROM_THE_INDEX: QueryOptions = { concerns: () => sql`FALSE` };

const NAME_OF_A_WORKSPACE = /^([\w.-]+)\/([\w.-]+)$/;

export function workspaceOf(state: string, { workspace }: StateHead, name?: WorkspaceName): Workspace {
  const [organization = '', rest = ''] = state.split('/');
  return { organization, name: rest, tags: [], ...workspace, ...name, state };
}

export async function placeOf(
  ledger: Ledger,
  { organization, name }: WorkspaceName,
): Promise<WorkspacePlace> {
  const own = defaultStateOf({ organization, name });
  const named = await stateHead(ledger, own);
  const [state, head] = named.leadsTo
    ? [named.leadsTo, await stateHead(ledger, named.leadsTo)]
    : [own, named];
  return {
    state,
    workspace: isWorkspace(head) ? workspaceOf(state, head, { organization, name }) : undefined,
  };
}

/** Whoever does not reach the state learns neither its name nor whether it exists. */
export async function findWorkspace(reader: Reader, name: WorkspaceName): Promise<WorkspacePlace> {
  const { caller } = reader;
  const place = await reader.inspect((ledger) => placeOf(ledger, name));
  if (mayOn(caller, caller.purpose?.permission ?? 'query', place.state)) return place;
  const message = `This token does not reach the workspace ${defaultStateOf(name)}.`;
  throw new LedgerError('forbidden', 'out_of_scope', message, {
    remedy: 'Check the organization and the name, or use a token whose scope covers its state.',
  });
}

/** One that cannot be read is listed without tags, so that it neither vanishes nor hides the others. */
async function listedAs(ledger: Ledger, name: WorkspaceName): Promise<Workspace | undefined> {
  try {
    return (await placeOf(ledger, name)).workspace;
  } catch (error) {
    if (!hasCode(error, 'event_damaged', 'event_too_new')) throw error;
    return workspaceOf(defaultStateOf(name), stateAggregate.initial);
  }
}

export async function listWorkspaces(
  reader: Reader,
  query: Paging & { readonly organization?: string },
): Promise<Page<Workspace>> {
  const found: Workspace[] = [];
  for (const state of listPartitions(reader.tables, sql`name > ${query.cursor ?? ''}`).sort()) {
    const [, organization, name = ''] = NAME_OF_A_WORKSPACE.exec(state) ?? [];
    if (organization === undefined || organization !== (query.organization ?? organization)) continue;
    const workspace = await reader.inspect((ledger) => listedAs(ledger, { organization, name }));
    if (workspace && reaches(reader.caller, workspace.state) && found.push(workspace) > query.limit) break;
  }
  return pageOf(found, query, defaultStateOf);
}
