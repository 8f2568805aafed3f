import type { Protocol, SchemaKind } from './schema.js';

/** Field numbers of the messages that we read or edit. They are the same in protocols 5 and 6. */
export const FIELDS = {
  ValidateProviderConfig: { request: { config: 1 }, response: { preparedConfig: 1, diagnostics: 2 } },
  ConfigureProvider: { request: { config: 2 }, response: { diagnostics: 1 } },
  GetProviderSchema: { request: {}, response: { diagnostics: 4 } },
  GetResourceIdentitySchemas: { request: {}, response: { diagnostics: 2 } },
  GetMetadata: { request: {}, response: { diagnostics: 2 } },
  GetFunctions: { request: {}, response: { diagnostics: 2 } },
  CallFunction: { request: { name: 1, arguments: 2 }, response: { result: 1, error: 2 } },
  StopProvider: { request: {}, response: {} },
  ValidateResourceConfig: { request: { typeName: 1, config: 2 }, response: { diagnostics: 1 } },
  UpgradeResourceState: {
    request: { typeName: 1, version: 2, rawState: 3 },
    response: { upgradedState: 1, diagnostics: 2 },
  },
  UpgradeResourceIdentity: { request: { typeName: 1 }, response: { diagnostics: 2 } },
  ReadResource: {
    request: { typeName: 1, currentState: 2, private: 3, providerMeta: 4, currentIdentity: 6 },
    response: { newState: 1, diagnostics: 2, private: 3, newIdentity: 5 },
  },
  PlanResourceChange: {
    request: {
      typeName: 1,
      priorState: 2,
      proposedNewState: 3,
      config: 4,
      priorPrivate: 5,
      providerMeta: 6,
      priorIdentity: 8,
    },
    response: { plannedState: 1, requiresReplace: 2, plannedPrivate: 3, diagnostics: 4, legacyTypeSystem: 5 },
  },
  ApplyResourceChange: {
    request: { typeName: 1, priorState: 2, plannedState: 3, config: 4, plannedPrivate: 5, providerMeta: 6 },
    response: { newState: 1, private: 2, diagnostics: 3, legacyTypeSystem: 4, newIdentity: 5 },
  },
  ImportResourceState: {
    request: { typeName: 1, id: 2, identity: 4 },
    response: { importedResources: 1, diagnostics: 2 },
  },
  MoveResourceState: { request: { typeName: 5 }, response: { targetState: 1, diagnostics: 2 } },
  ValidateDataResourceConfig: { request: { typeName: 1, config: 2 }, response: { diagnostics: 1 } },
  ReadDataSource: {
    request: { typeName: 1, config: 2, providerMeta: 3 },
    response: { state: 1, diagnostics: 2 },
  },
  ValidateEphemeralResourceConfig: { request: { typeName: 1, config: 2 }, response: { diagnostics: 1 } },
  OpenEphemeralResource: {
    request: { typeName: 1, config: 2 },
    response: { diagnostics: 1, result: 3, private: 4 },
  },
  RenewEphemeralResource: { request: { typeName: 1, private: 2 }, response: { diagnostics: 1, private: 3 } },
  CloseEphemeralResource: { request: { typeName: 1, private: 2 }, response: { diagnostics: 1 } },
} as const;

/** A method that we know, by its name in protocol 6. */
export type Method = keyof typeof FIELDS;
export type Side = 'request' | 'response';

const VALUE_FIELDS = [
  'config',
  'currentState',
  'priorState',
  'proposedNewState',
  'plannedState',
  'newState',
  'upgradedState',
  'targetState',
  'state',
  'result',
] as const;

/** A field that holds a whole object of the call's schema. */
export type ValueField = (typeof VALUE_FIELDS)[number];

const PROTOCOL_5_NAMES: Readonly<Record<string, string>> = {
  GetProviderSchema: 'GetSchema',
  ValidateProviderConfig: 'PrepareProviderConfig',
  ConfigureProvider: 'Configure',
  StopProvider: 'Stop',
  ValidateResourceConfig: 'ValidateResourceTypeConfig',
  ValidateDataResourceConfig: 'ValidateDataSourceConfig',
};

export function grpcPath(protocol: Protocol, method: Method | 'ListResource'): string {
  return `/tfplugin${protocol}.Provider/${(protocol === 5 && PROTOCOL_5_NAMES[method]) || method}`;
}

const METHODS_BY_PATH = new Map(
  (Object.keys(FIELDS) as Method[]).flatMap((method) => [
    [grpcPath(5, method), method] as const,
    [grpcPath(6, method), method] as const,
  ]),
);

/** Undefined for streaming methods and those of later protocol versions. */
export function methodAt(path: string): Method | undefined {
  return METHODS_BY_PATH.get(path);
}

/** The number of a named field, for code that treats several methods alike. */
export function fieldNumber(method: Method, side: Side, name: string): number | undefined {
  const fields: Readonly<Record<string, number>> = FIELDS[method][side];
  return fields[name];
}

export function valueFields(method: Method, side: Side): ValueField[] {
  if (method === 'CallFunction') return [];
  return VALUE_FIELDS.filter((name) => name in FIELDS[method][side]);
}

/** Which schema describes the method's values; undefined when it has none. */
export function subjectOf(method: Method): SchemaKind | 'provider' | undefined {
  if (method === 'ConfigureProvider' || method === 'ValidateProviderConfig') return 'provider';
  if (!('typeName' in FIELDS[method].request)) return undefined;
  if (method.includes('Ephemeral')) return 'ephemeral';
  return method.includes('Data') ? 'data' : 'resource';
}
