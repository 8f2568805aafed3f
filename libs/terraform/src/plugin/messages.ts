import type { FieldPath } from '../values/field-path.js';
import { fieldNumber, FIELDS, subjectOf, type Method } from './methods.js';
import { ProtoMessage } from './protobuf.js';
import type { ProviderSchema, Schema } from './schema.js';
import { decodeValue, encodeValue, isNullValue } from './value-codec.js';
import type { PluginValue } from './value.js';

export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  readonly summary: string;
  readonly detail: string;
  /** The attribute that it is about. */
  readonly path?: FieldPath;
}

export type ChangeAction = 'create' | 'update' | 'delete';

const DIAGNOSTIC = { severity: 1, summary: 2, detail: 3, path: 4 } as const;
const SEVERITY = { error: 1, warning: 2 } as const;
const PATH_STEPS = 1;
const STEP = { attribute: 1, key: 2, index: 3 } as const;
const IDENTITY_DATA = 1;
const RAW_STATE_JSON = 1;
const IMPORTED = { typeName: 1, state: 2, private: 3, identity: 4 } as const;
const LIST_REQUEST = { typeName: 1, config: 2, includeObject: 3, limit: 4 } as const;
const LIST_EVENT = { identity: 1, object: 3, diagnostics: 4 } as const;
const ACTION_EVENT = { completed: 2, diagnostics: 1 } as const;

function readStep(step: ProtoMessage): string | number {
  if (step.has(STEP.index)) return step.integer(STEP.index);
  return step.string(step.has(STEP.key) ? STEP.key : STEP.attribute);
}

function diagnosticMessages(method: Method, response: ProtoMessage): ProtoMessage[] {
  const field = fieldNumber(method, 'response', 'diagnostics');
  return field === undefined ? [] : response.messages(field);
}

function withDiagnosticMessages(method: Method, response: ProtoMessage, items: ProtoMessage[]): ProtoMessage {
  const field = fieldNumber(method, 'response', 'diagnostics');
  return field === undefined || items.length === 0 ? response : response.with(field, items);
}

function readPath(path: ProtoMessage): FieldPath {
  return path.messages(PATH_STEPS).map(readStep);
}

function readDiagnostic(message: ProtoMessage): Diagnostic {
  const path = readPath(message.message(DIAGNOSTIC.path));
  return {
    severity: message.integer(DIAGNOSTIC.severity) === SEVERITY.warning ? 'warning' : 'error',
    summary: message.string(DIAGNOSTIC.summary),
    detail: message.string(DIAGNOSTIC.detail),
    ...(path.length > 0 && { path }),
  };
}

export function readDiagnostics(method: Method, response: ProtoMessage): Diagnostic[] {
  return diagnosticMessages(method, response).map(readDiagnostic);
}

/** The attributes whose change forces a replacement, by a PlanResourceChange response. */
export function replacePaths(response: ProtoMessage): FieldPath[] {
  return response.messages(FIELDS.PlanResourceChange.response.requiresReplace).map(readPath);
}

export function hasErrors(method: Method, response: ProtoMessage): boolean {
  return readDiagnostics(method, response).some(({ severity }) => severity === 'error');
}

/** Adds a diagnostic after the provider's own. */
export function withDiagnostic(
  method: Method,
  response: ProtoMessage,
  { severity, summary, detail }: Omit<Diagnostic, 'path'>,
): ProtoMessage {
  const added = ProtoMessage.of({
    [DIAGNOSTIC.severity]: SEVERITY[severity],
    [DIAGNOSTIC.summary]: summary,
    [DIAGNOSTIC.detail]: detail,
  });
  return withDiagnosticMessages(method, response, [...diagnosticMessages(method, response), added]);
}

/** Rewrites the summary and the detail of every diagnostic. */
export function mapDiagnosticText(
  method: Method,
  response: ProtoMessage,
  change: (text: string) => string,
): ProtoMessage {
  const rewrite = (message: ProtoMessage, field: number): ProtoMessage =>
    message.has(field) ? message.with(field, change(message.string(field))) : message;
  const items = diagnosticMessages(method, response).map((item) =>
    rewrite(rewrite(item, DIAGNOSTIC.summary), DIAGNOSTIC.detail),
  );
  return withDiagnosticMessages(method, response, items);
}

/** The resource, data source or ephemeral type that a request is about. */
export function typeNameOf(method: Method, request: ProtoMessage): string | undefined {
  const field = fieldNumber(method, 'request', 'typeName');
  return field === undefined ? undefined : request.string(field);
}

/** The schema of the values in a call's messages. */
export function schemaOfCall(provider: ProviderSchema, method: Method, type = ''): Schema | undefined {
  const subject = subjectOf(method);
  return subject === 'provider' ? provider.configuration : subject && provider.find(subject, type);
}

/** What a PlanResourceChange or ApplyResourceChange request asks for. A replacement is two calls. */
export function changeActionOf(method: Method, request: ProtoMessage): ChangeAction | undefined {
  if (method !== 'PlanResourceChange' && method !== 'ApplyResourceChange') return undefined;
  // A plan's proposed state has the same number as an apply's planned state.
  const { priorState, plannedState } = FIELDS.ApplyResourceChange.request;
  if (isNullValue(request.message(plannedState))) return 'delete';
  return isNullValue(request.message(priorState)) ? 'create' : 'update';
}

/** Reads a ResourceIdentityData message; null when the provider sent none. */
export function decodeIdentity(message: ProtoMessage, schema: Schema): PluginValue {
  return decodeValue(message.message(IDENTITY_DATA), schema.type);
}

/** Makes a ResourceIdentityData message. */
export function encodeIdentity(identity: PluginValue): ProtoMessage | undefined {
  return identity === null ? undefined : ProtoMessage.of({ [IDENTITY_DATA]: encodeValue(identity) });
}

/** The attributes of an UpgradeResourceState request, as the state file holds them. */
export function rawStateJson(request: ProtoMessage): Buffer | undefined {
  return request.message(FIELDS.UpgradeResourceState.request.rawState).bytes(RAW_STATE_JSON);
}

/** An object in a message: a DynamicValue, a ResourceIdentityData and the provider's private data. */
export interface WireObject {
  readonly state: ProtoMessage;
  readonly identity: ProtoMessage;
  readonly private?: Buffer | undefined;
}

/** The objects of one type in an ImportResourceState response. */
export function importedObjects(response: ProtoMessage, type: string | undefined): WireObject[] {
  return response
    .messages(FIELDS.ImportResourceState.response.importedResources)
    .filter((imported) => imported.string(IMPORTED.typeName) === type)
    .map((imported) => ({
      state: imported.message(IMPORTED.state),
      identity: imported.message(IMPORTED.identity),
      private: imported.bytes(IMPORTED.private),
    }));
}

export function importedStates(response: ProtoMessage, type: string | undefined): ProtoMessage[] {
  return importedObjects(response, type).map(({ state }) => state);
}

export function listRequest(
  type: string,
  config: PluginValue,
  limit: number,
  withObjects: boolean,
): ProtoMessage {
  return ProtoMessage.of({
    [LIST_REQUEST.typeName]: type,
    [LIST_REQUEST.config]: encodeValue(config),
    [LIST_REQUEST.includeObject]: withObjects,
    [LIST_REQUEST.limit]: limit,
  });
}

export function readListEvent(bytes: Uint8Array): WireObject & { readonly diagnostics: Diagnostic[] } {
  const event = ProtoMessage.parse(bytes);
  return {
    state: event.message(LIST_EVENT.object),
    identity: event.message(LIST_EVENT.identity),
    diagnostics: event.messages(LIST_EVENT.diagnostics).map(readDiagnostic),
  };
}

/** Whether this event of an InvokeAction stream ends the action with an error. */
export function actionFailed(event: Uint8Array): boolean {
  return ProtoMessage.parse(event)
    .message(ACTION_EVENT.completed)
    .messages(ACTION_EVENT.diagnostics)
    .some((diagnostic) => diagnostic.integer(DIAGNOSTIC.severity) === SEVERITY.error);
}
