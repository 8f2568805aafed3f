import { hex, RESOURCE_KINDS, type ResourceKind, type Slot, uuid } from './resources.js';

const KEYS_PER_RESOURCE = 10;
const INSTANCES_PER_SERVICE = KEYS_PER_RESOURCE * RESOURCE_KINDS.length;
const PRIVATE = btoa(
  '{"e2bfb730-ecaa-11e6-8f88-34363bc7c4c0":{"create":600000000000,"delete":1200000000000},"schema_version":"1"}',
);
const INSTANCE_INDENT = ' '.repeat(8);

/** What sets one state apart from others of its size. */
export interface Variety {
  /** The kind of each resource in turn, five to a module. */
  kinds: readonly ResourceKind[];
  /** The index of its first instance, from which its names and ids come. A multiple of 50. */
  first: number;
}

const PLAIN: Variety = { kinds: RESOURCE_KINDS, first: 0 };

/** Successive versions of one large state, laid out as Terraform writes them. The same on every run. */
export class History {
  private readonly instances: Buffer[];
  /** The text around the instances, which no version changes, and their indexes in file order. */
  private readonly layout: (Buffer | number)[];

  /** Goes on after `version`, as if that many had been taken. */
  constructor(
    readonly size: number,
    private version = 0,
    private readonly variety = PLAIN,
  ) {
    const revisions = new Array<number>(size).fill(0);
    for (let past = 2; past <= version; past++) {
      for (const index of changedIndexes(size, past, onePercent(size))) revisions[index] = past;
    }
    this.instances = revisions.map((revision, index) => renderInstance(variety, index, revision));
    this.layout = layOut(variety, size);
  }

  /** The next version. After the first, each changes `changes` instances: by default, 1%. */
  next(changes = onePercent(this.size)): Buffer {
    this.version += 1;
    for (const index of this.version > 1 ? changedIndexes(this.size, this.version, changes) : []) {
      this.instances[index] = renderInstance(this.variety, index, this.version);
    }
    const head = {
      version: 4,
      terraform_version: '1.11.5',
      serial: this.version,
      lineage: uuid(`lineage${this.size + this.variety.first}`),
    };
    return Buffer.concat([
      Buffer.from(JSON.stringify(head, null, 2).replace(/\n}$/, ',\n  "outputs": {},\n  "resources": ')),
      ...this.layout.map((part) => (typeof part === 'number' ? this.instances[part]! : part)),
      Buffer.from(',\n  "check_results": null\n}\n'),
    ]);
  }

  *take(versions: number): Generator<Buffer> {
    for (let taken = 0; taken < versions; taken++) yield this.next();
  }
}

export interface InstanceFacts {
  address: string;
  module: string;
  type: string;
  key: number;
  id: string;
}

/** An instance that `version` changes, so that it has a history to ask about. */
export function changedInstance(size: number, version = 2): InstanceFacts {
  const [index] = changedIndexes(size, version, 1);
  const kind = kindOf(PLAIN, index!);
  const slot = slotOf(PLAIN, index!, 0);
  const module = moduleOf(index!);
  const address = `${module}.${kind.type}.${kind.name}[${slot.key}]`;
  return { address, module, type: kind.type, key: slot.key, id: String(kind.attributes(slot).id) };
}

function onePercent(size: number): number {
  return Math.ceil(size / 100);
}

function changedIndexes(size: number, version: number, count: number): Set<number> {
  const indexes = new Set<number>();
  for (let draw = 0; indexes.size < count; draw++)
    indexes.add(parseInt(hex(`${version}/${draw}`, 8), 16) % size);
  return indexes;
}

function kindOf({ kinds }: Variety, index: number): ResourceKind {
  return kinds[Math.floor(index / KEYS_PER_RESOURCE) % kinds.length]!;
}

function moduleOf(index: number): string {
  return `module.svc${String(Math.floor(index / INSTANCES_PER_SERVICE)).padStart(4, '0')}`;
}

function slotOf(variety: Variety, place: number, revision: number): Slot {
  const index = variety.first + place;
  const service = Math.floor(index / INSTANCES_PER_SERVICE);
  const key = index % KEYS_PER_RESOURCE;
  const name = `svc${service}-${kindOf(variety, place).name}-${key}`;
  return { index, service, key, name, region: service % 2 ? 'eu-west-1' : 'us-east-1', revision };
}

function renderInstance(variety: Variety, index: number, revision: number): Buffer {
  const kind = kindOf(variety, index);
  const slot = slotOf(variety, index, revision);
  const tags = {
    CostCenter: `cc-${slot.service % 23}`,
    Environment: 'prod',
    Name: slot.name,
    Owner: `team-${slot.service % 11}@example.com`,
    Release: hex(`rel${slot.index}/${revision}`, 12),
  };
  const attributes = Object.entries({ ...kind.attributes(slot), region: slot.region, tags, tags_all: tags });
  const dependencies = kind.dependsOn.map((resource) => `${moduleOf(index)}.${resource}`);
  const instance = {
    index_key: slot.key,
    schema_version: kind.schemaVersion,
    attributes: Object.fromEntries(attributes.sort(([a], [b]) => (a < b ? -1 : 1))),
    sensitive_attributes: kind.secret ? [[{ type: 'get_attr', value: kind.secret }]] : [],
    private: PRIVATE,
    ...(dependencies.length > 0 && { dependencies }),
  };
  return Buffer.from(JSON.stringify(instance, null, 2).replaceAll('\n', `\n${INSTANCE_INDENT}`));
}

function layOut(variety: Variety, size: number): (Buffer | number)[] {
  const resources = [];
  for (let first = 0; first < size; first += KEYS_PER_RESOURCE) {
    const { type, name } = kindOf(variety, first);
    const count = Math.min(KEYS_PER_RESOURCE, size - first);
    const instances = Array.from({ length: count }, (_, key) => `@${first + key}`);
    const provider = 'provider["registry.terraform.io/hashicorp/aws"]';
    resources.push({ module: moduleOf(first), mode: 'managed', type, name, provider, instances });
  }
  resources.sort((a, b) => (a.module + a.type < b.module + b.type ? -1 : 1));
  const text = JSON.stringify(resources, null, 2).replaceAll('\n', '\n  ');
  return text.split(/"@(\d+)"/).map((part, position) => (position % 2 ? Number(part) : Buffer.from(part)));
}
