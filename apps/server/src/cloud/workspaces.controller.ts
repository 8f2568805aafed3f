import { Controller, Delete, Get, Header, HttpCode, Patch, Post, Req, Res, UseFilters } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  WORKSPACE_NAME,
  workspaceOperations,
  type Workspace,
  type WorkspaceName,
  type WorkspacePlace,
} from '#contract';
import { LedgerError } from '#core';
import { cloudOperations, defaultStateOf } from '#features/workspaces';
import { Buses } from '../buses.js';
import { Access, admissionOf } from '../http/access.guard.js';
import { validated } from '../http/validation.js';
import {
  attributeOf,
  filterIn,
  labelsIn,
  nameOfId,
  projectResource,
  tagResource,
  workspaceResource,
} from './documents.js';
import { JsonApiFilter, listDocument, noRemoteExecution, sendDocument } from './json-api.js';

const MAX_WORKSPACES = 50_000;
const ANY_TOKEN = { needs: 'token' } as const;
const BY_ID = { decodeState: nameOfId };

type InOrganization = FastifyRequest<{ Params: { organization: string; name?: string } }>;

const queryOf = ({ url }: FastifyRequest): URLSearchParams => new URLSearchParams(url.replace(/^[^?]*/, ''));

function nameIn({ params }: InOrganization, name: unknown = params.name): WorkspaceName {
  return validated(WORKSPACE_NAME, { organization: params.organization, name });
}

/** The cloud protocol's organizations, projects and workspaces. The first two are only names. */
@Controller('cloud')
@UseFilters(JsonApiFilter)
export class WorkspacesController {
  constructor(private readonly buses: Buses) {}

  @Get('ping')
  @Access({ needs: 'nothing' })
  @Header('tfp-api-version', '2.5')
  @HttpCode(204)
  ping(): void {
    // The header is the answer.
  }

  /** Without `operations` the engine runs everything itself. */
  @Get('organizations/:organization/entitlement-set')
  @Access(ANY_TOKEN)
  entitlements(@Res() reply: FastifyReply): void {
    const attributes = { operations: false, 'state-storage': true };
    sendDocument(reply, { data: { type: 'entitlement-sets', id: 'local', attributes } });
  }

  @Get('organizations/:organization/projects')
  @Access(ANY_TOKEN)
  projects(@Req() request: FastifyRequest, @Res() reply: FastifyReply): void {
    sendDocument(reply, listDocument(queryOf(request).getAll('filter[names]').map(projectResource)));
  }

  @Get('organizations/:organization/workspaces')
  @Access(workspaceOperations.listWorkspaces)
  async list(@Req() request: InOrganization, @Res() reply: FastifyReply): Promise<void> {
    const { items, nextCursor } = await this.buses.send({
      operation: workspaceOperations.listWorkspaces,
      caller: admissionOf(request).caller,
      input: { organization: request.params.organization, limit: MAX_WORKSPACES },
    });
    if (nextCursor !== null)
      throw new LedgerError(
        'too-large',
        'too_many_workspaces',
        `There are over ${MAX_WORKSPACES} workspaces.`,
      );
    sendDocument(reply, listDocument(items.filter(filterIn(queryOf(request))).map(workspaceResource)));
  }

  @Get('organizations/:organization/workspaces/:name')
  @Access(cloudOperations.find)
  async read(@Req() request: InOrganization, @Res() reply: FastifyReply): Promise<void> {
    const { workspace } = await this.find(request);
    if (!workspace) throw new LedgerError('not-found', 'unknown_workspace', 'There is no such workspace.');
    sendDocument(reply, { data: workspaceResource(workspace) });
  }

  @Post('organizations/:organization/workspaces')
  @Access(ANY_TOKEN)
  async create(@Req() request: InOrganization, @Res() reply: FastifyReply): Promise<void> {
    const [named, labels] = [nameIn(request, attributeOf(request.body, 'name')), labelsIn(request.body)];
    const input = { ...named, ...labels, state: (await this.find(request, named)).state };
    const workspace = await this.buses
      .send({ operation: cloudOperations.set, caller: admissionOf(request).caller, input })
      .catch((error: unknown) => {
        if (!(error instanceof LedgerError) || error.kind !== 'forbidden') throw error;
        // The engine tries to make one that `terraform_remote_state` misspells.
        const message = `There is no workspace ${defaultStateOf(input)}, and this token may not make it.`;
        throw new LedgerError('forbidden', error.code, message, {
          remedy: `Check the name. ${error.message}`,
        });
      });
    sendDocument(reply, { data: workspaceResource({ ...workspace, ...named }) }, 201);
  }

  @Delete('organizations/:organization/workspaces/:name')
  @Access(cloudOperations.delete)
  @HttpCode(204)
  forceDelete(@Req() request: InOrganization): Promise<void> {
    return this.delete(request, true);
  }

  @Post('organizations/:organization/workspaces/:name/actions/safe-delete')
  @Access(cloudOperations.delete)
  @HttpCode(204)
  safeDelete(@Req() request: InOrganization): Promise<void> {
    return this.delete(request, false);
  }

  /** The engine sets its version here, which is not kept: every version may use every workspace. */
  @Patch('workspaces/:state')
  @Access(cloudOperations.set, BY_ID)
  async update(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    sendDocument(reply, { data: workspaceResource(await this.label(request)) });
  }

  @Get('workspaces/:state/tag-bindings')
  @Access(cloudOperations.describe, BY_ID)
  async tags(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    sendDocument(reply, listDocument((await this.describe(request)).tags.map(tagResource)));
  }

  @Patch('workspaces/:state/tag-bindings')
  @Access(cloudOperations.set, BY_ID)
  async bindTags(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    sendDocument(reply, listDocument((await this.label(request)).tags.map(tagResource)));
  }

  @Post('workspaces/:state/relationships/tags')
  @Access(cloudOperations.set, BY_ID)
  @HttpCode(204)
  async addTags(@Req() request: FastifyRequest): Promise<void> {
    await this.label(request);
  }

  @Post(['runs', 'workspaces/:id/configuration-versions'])
  @Access(ANY_TOKEN)
  startRemoteRun(): never {
    throw noRemoteExecution();
  }

  /** For a saved plan that was made in HCP Terraform. */
  @Get('runs/:id')
  @Access(ANY_TOKEN)
  readRemoteRun(): never {
    throw noRemoteExecution();
  }

  private find(request: InOrganization, input = nameIn(request)): Promise<WorkspacePlace> {
    return this.buses.send({ operation: cloudOperations.find, caller: admissionOf(request).caller, input });
  }

  private async delete(request: InOrganization, force: boolean): Promise<void> {
    const { state } = await this.find(request);
    const { caller } = admissionOf(request);
    await this.buses.send({ operation: cloudOperations.delete, caller, input: { state, force } });
  }

  private async describe(request: FastifyRequest): Promise<Workspace> {
    const { caller, state = '' } = admissionOf(request);
    return (await this.buses.send({ operation: cloudOperations.describe, caller, input: { state } }))
      .workspace;
  }

  private async label(request: FastifyRequest): Promise<Workspace> {
    const [labels, workspace] = [labelsIn(request.body), await this.describe(request)];
    if (!labels.tags?.length && labels.project === undefined) return workspace;
    const { state, organization, name } = workspace;
    const input = { ...validated(WORKSPACE_NAME, { organization, name }), ...labels, state };
    return this.buses.send({ operation: cloudOperations.set, caller: admissionOf(request).caller, input });
  }
}
