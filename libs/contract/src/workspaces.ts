import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import { PAGING } from './declaring/common-fields.js';
import { listOf, objectOf, optional, text, type Field, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

/** As a `cloud` block or a `remote` backend names it, with any prefix. */
export interface WorkspaceName {
  readonly organization: string;
  readonly name: string;
}

export interface WorkspaceTag {
  readonly key: string;
  /** Empty for a plain tag. */
  readonly value: string;
}

export interface WorkspaceSettings extends WorkspaceName {
  readonly tags?: readonly WorkspaceTag[];
  readonly project?: string;
}

export interface Workspace extends WorkspaceSettings {
  /** `ORGANIZATION/NAME`, unless it was bound to another. */
  readonly state: string;
  readonly tags: readonly WorkspaceTag[];
}

/** Where a workspace's name leads. */
export interface WorkspacePlace {
  readonly state: string;
  /** Absent until an engine makes it. */
  readonly workspace?: Workspace;
}

const name = (description: string): Field<string> =>
  text(description, {
    form: {
      pattern: /^(?!\.+$)[\w.-]{1,90}$/,
      wording: 'have 1 to 90 ASCII letters, digits, dashes, underscores and dots',
    },
  });

const label = (description: string, minLength: number): Field<string> =>
  text(description, {
    ...{ minLength, maxLength: 128 },
    form: { pattern: /^\P{C}*$/u, wording: 'have no control character' },
  });

export const WORKSPACE_NAME: FieldsOf<WorkspaceName> = {
  organization: name('The organization.'),
  name: name("The workspace's whole name, with any prefix."),
};

export const WORKSPACE_LABELS: FieldsOf<Omit<WorkspaceSettings, keyof WorkspaceName>> = {
  tags: optional(
    listOf(
      objectOf<WorkspaceTag>({
        key: text('The tag, or its key.', {
          form: { pattern: /^[^\p{C},]{1,128}$/u, wording: 'have 1 to 128 characters, and no comma' },
        }),
        value: label('Empty for a plain tag.', 0),
      }),
    ),
  ),
  project: optional(label('The name of its project.', 1)),
};

export const workspaceOperations = {
  listWorkspaces: operation('GET /workspaces', {
    summary: "The workspaces whose states are in the token's scope, by organization and name",
    needs: 'query',
    query: { ...PAGING, organization: optional(name("Only this organization's.")) },
    result: returns.page<Workspace>('Workspace'),
  }),
  findWorkspace: operation('GET /workspaces/:organization/:name', {
    summary: 'The state that a workspace is, or would be',
    needs: 'query',
    params: WORKSPACE_NAME,
    result: returns.json<WorkspacePlace>('WorkspacePlace'),
  }),
  bindWorkspace: operation('PUT /states/:state/workspace', {
    summary: 'Make a workspace lead to this state. It takes the same role on ORGANIZATION/NAME',
    needs: 'write',
    body: { ...WORKSPACE_NAME, ...WORKSPACE_LABELS },
    result: returns.json<Workspace>('Workspace'),
  }),
  unbindWorkspace: operation('DELETE /states/:state/workspace', {
    summary: 'Make a workspace no longer lead to this state, which stays',
    needs: 'write',
    query: WORKSPACE_NAME,
    result: returns.nothing(),
  }),
};

export class WorkspacesApi {
  constructor(private readonly transport: Transport) {}

  list(query: { readonly organization?: string } = {}): List<Workspace> {
    return this.transport.list(workspaceOperations.listWorkspaces, query);
  }

  find({ organization, name }: WorkspaceName): Promise<WorkspacePlace> {
    return this.transport.call(workspaceOperations.findWorkspace, { organization, name });
  }

  /** Safe to repeat, which adds any new tags. */
  bind(state: string, settings: WorkspaceSettings): Promise<Workspace> {
    return this.transport.call(workspaceOperations.bindWorkspace, { ...settings, state });
  }

  unbind(state: string, { organization, name }: WorkspaceName): Promise<void> {
    return this.transport.call(workspaceOperations.unbindWorkspace, { state, organization, name });
  }
}
