import { ProtoMessage } from './protobuf.js';
import { malformedValue, MAX_VALUE_DEPTH, parseJsonBytes, toValueType, type ValueType } from './value.js';

export type Protocol = 5 | 6;
export type Nesting = 'single' | 'list' | 'set' | 'map';

/** An attribute or a nested block. The two look the same in a value. */
export interface Attribute {
  readonly type: ValueType;
  readonly sensitive: boolean;
  readonly writeOnly: boolean;
  readonly computed: boolean;
  /** Of an identity: required for an import. A nested block is optional. */
  readonly required: boolean;
  readonly optional: boolean;
  /** Written as a block, so that it is empty and not null when there is none. */
  readonly isBlock?: true;
  readonly nested?: { readonly nesting: Nesting; readonly block: Block };
}

export interface Block {
  readonly type: ValueType;
  readonly attributes: ReadonlyMap<string, Attribute>;
}

export interface Schema extends Block {
  readonly version: number;
}

/** What a provider has schemas for, by name. */
export type SchemaKind = 'resource' | 'data' | 'ephemeral';

const RESPONSE = { provider: 1, resource: 2, data: 3, capabilities: 6, ephemeral: 8, list: 9 } as const;
const SCHEMA_KINDS: readonly SchemaKind[] = ['resource', 'data', 'ephemeral'];
const IDENTITY_SCHEMAS = 1;
const ENTRY = { key: 1, value: 2 } as const;
const SCHEMA = { version: 1, block: 2 } as const;
const BLOCK = { attributes: 2, blocks: 3 } as const;
const ATTRIBUTE = {
  name: 1,
  type: 2,
  required: 4,
  optional: 5,
  computed: 6,
  sensitive: 7,
  nestedType: 10,
} as const;
const WRITE_ONLY: Readonly<Record<Protocol, number>> = { 5: 10, 6: 11 };
const NESTED_BLOCK = { name: 1, block: 2, nesting: 3 } as const;
const NESTED_TYPE = { attributes: 1, nesting: 3 } as const;
const IDENTITY = { version: 1, attributes: 2, requiredForImport: 3 } as const;
const NESTINGS: Readonly<Record<number, Nesting>> = { 2: 'list', 3: 'set', 4: 'map' };
const SCHEMA_OPTIONAL_CAPABILITY = 2;
const UNMARKED = {
  sensitive: false,
  writeOnly: false,
  computed: false,
  required: false,
  optional: true,
} as const;

function blockOf(members: readonly (readonly [string, Attribute])[]): Block {
  const types = members.map(([name, { type }]) => [name, type] as const);
  return { type: ['object', Object.fromEntries(types)], attributes: new Map(members) };
}

function hasDynamic(type: ValueType): boolean {
  if (typeof type === 'string') return type === 'dynamic';
  if (type[0] === 'object') return Object.values(type[1]).some(hasDynamic);
  if (type[0] === 'tuple') return type[1].some(hasDynamic);
  return hasDynamic(type[1]);
}

function nestedOf(mode: number, block: Block): Required<Pick<Attribute, 'type' | 'nested'>> {
  const nesting = NESTINGS[mode] ?? 'single';
  return { type: nesting === 'single' ? block.type : [nesting, block.type], nested: { nesting, block } };
}

function readType(attribute: ProtoMessage): ValueType {
  return toValueType(parseJsonBytes(attribute.bytes(ATTRIBUTE.type) ?? Buffer.alloc(0)));
}

function deeper(depth: number): number {
  if (depth >= MAX_VALUE_DEPTH) throw malformedValue('its schema is nested too deeply');
  return depth + 1;
}

function readAttribute(message: ProtoMessage, protocol: Protocol, depth: number): [string, Attribute] {
  const name = message.string(ATTRIBUTE.name);
  const marks = {
    sensitive: message.boolean(ATTRIBUTE.sensitive),
    writeOnly: message.boolean(WRITE_ONLY[protocol]),
    computed: message.boolean(ATTRIBUTE.computed),
    required: message.boolean(ATTRIBUTE.required),
    optional: message.boolean(ATTRIBUTE.optional),
  };
  if (protocol === 5 || !message.has(ATTRIBUTE.nestedType))
    return [name, { ...marks, type: readType(message) }];
  const object = message.message(ATTRIBUTE.nestedType);
  const members = object
    .messages(NESTED_TYPE.attributes)
    .map((item) => readAttribute(item, protocol, deeper(depth)));
  return [name, { ...marks, ...nestedOf(object.integer(NESTED_TYPE.nesting), blockOf(members)) }];
}

function readNestedBlock(message: ProtoMessage, protocol: Protocol, depth: number): [string, Attribute] {
  const block = readBlock(message.message(NESTED_BLOCK.block), protocol, deeper(depth));
  const { type, nested } = nestedOf(message.integer(NESTED_BLOCK.nesting), block);
  // Blocks with a dynamic attribute may differ in type, so a list or map of them is itself dynamic.
  const mixed = (nested.nesting === 'list' || nested.nesting === 'map') && hasDynamic(block.type);
  return [
    message.string(NESTED_BLOCK.name),
    { ...UNMARKED, isBlock: true, type: mixed ? 'dynamic' : type, nested },
  ];
}

function readBlock(message: ProtoMessage, protocol: Protocol, depth: number): Block {
  return blockOf([
    ...message.messages(BLOCK.attributes).map((item) => readAttribute(item, protocol, depth)),
    ...message.messages(BLOCK.blocks).map((item) => readNestedBlock(item, protocol, depth)),
  ]);
}

function readIdentity(message: ProtoMessage): Schema {
  const members = message.messages(IDENTITY.attributes).map((item): [string, Attribute] => {
    const required = item.boolean(IDENTITY.requiredForImport);
    return [
      item.string(ATTRIBUTE.name),
      { ...UNMARKED, required, optional: !required, type: readType(item) },
    ];
  });
  return { version: message.integer(IDENTITY.version), ...blockOf(members) };
}

/** A protobuf map of schemas. Each is read on first use: a large provider has thousands. */
class SchemaMap {
  private readonly entries: Map<string, ProtoMessage>;
  private readonly schemas = new Map<string, Schema>();

  constructor(
    entries: readonly ProtoMessage[],
    private readonly read: (message: ProtoMessage) => Schema,
  ) {
    this.entries = new Map(entries.map((entry) => [entry.string(ENTRY.key), entry]));
  }

  names(): string[] {
    return [...this.entries.keys()];
  }

  get(name: string): Schema | undefined {
    const entry = this.entries.get(name);
    if (entry && !this.schemas.has(name)) this.schemas.set(name, this.read(entry.message(ENTRY.value)));
    return this.schemas.get(name);
  }

  only(names: ReadonlySet<string>): ProtoMessage[] {
    return [...this.entries].filter(([name]) => names.has(name)).map(([, entry]) => entry);
  }
}

/** A provider's answers to GetProviderSchema and, if it has one, to GetResourceIdentitySchemas. */
export interface SchemaResponses {
  readonly schema: Uint8Array;
  readonly identities?: Uint8Array | undefined;
}

export class ProviderSchema {
  private readonly message: ProtoMessage;
  private readonly maps: Readonly<Record<SchemaKind | 'identity' | 'list', SchemaMap>>;

  constructor(
    readonly protocol: Protocol,
    readonly responses: SchemaResponses,
  ) {
    this.message = ProtoMessage.parse(responses.schema);
    const mapOf = (kind: SchemaKind | 'list'): SchemaMap =>
      new SchemaMap(this.message.messages(RESPONSE[kind]), (message) => this.readSchema(message));
    const identities = ProtoMessage.parse(responses.identities ?? Buffer.alloc(0)).messages(IDENTITY_SCHEMAS);
    this.maps = {
      resource: mapOf('resource'),
      data: mapOf('data'),
      ephemeral: mapOf('ephemeral'),
      list: mapOf('list'),
      identity: new SchemaMap(identities, readIdentity),
    };
  }

  /** The schema of the `provider` block. */
  get configuration(): Schema {
    return this.readSchema(this.message.message(RESPONSE.provider));
  }

  /** Whether a process of this provider works without first being asked for its schema. */
  get isCacheable(): boolean {
    return this.message.message(RESPONSE.capabilities).boolean(SCHEMA_OPTIONAL_CAPABILITY);
  }

  /** The schema response, telling the engine that it need not ask each instance again. */
  askedOnce(): ProtoMessage {
    if (this.isCacheable) return this.message;
    const capabilities = this.message.message(RESPONSE.capabilities).with(SCHEMA_OPTIONAL_CAPABILITY, true);
    return this.message.with(RESPONSE.capabilities, capabilities);
  }

  find(kind: SchemaKind | 'identity' | 'list', type: string): Schema | undefined {
    return this.maps[kind].get(type);
  }

  types(kind: SchemaKind): string[] {
    return this.maps[kind].names();
  }

  /** The same responses with only these types, which an engine that uses no others accepts as they are. */
  subset(types: Iterable<string>): { schema: Buffer; identities: Buffer } {
    const names = new Set(types);
    let schema = this.message.with(RESPONSE.list, undefined);
    for (const kind of SCHEMA_KINDS) schema = schema.with(RESPONSE[kind], this.maps[kind].only(names));
    const identities = ProtoMessage.of({ [IDENTITY_SCHEMAS]: this.maps.identity.only(names) });
    return { schema: schema.encode(), identities: identities.encode() };
  }

  private readSchema(message: ProtoMessage): Schema {
    const block = readBlock(message.message(SCHEMA.block), this.protocol, 0);
    return { version: message.integer(SCHEMA.version), ...block };
  }
}
