import { ANY_KEY, type Syntax, type TraversalKey } from '../traversal.js';
import { parseAddress, printAddress, printModulePath, type Address, type InstanceKey } from './address.js';
import { SegmentReader, type ResourceSegment, type Segment } from './segments.js';

const OBJECT_KINDS = ['primary', 'tainted', 'deposed'] as const;
/** Every object is of exactly one kind: `primary` is a current object that is not tainted. */
export type ObjectKind = (typeof OBJECT_KINDS)[number];

/** What the engine's `-target` takes, with `[*]` and an object kind added. */
export interface Target {
  readonly module: readonly Segment[];
  /** Absent when the target is a whole module. */
  readonly resource?: ResourceSegment;
  readonly kind?: ObjectKind;
}

export interface TargetedObject {
  readonly address: Address;
  readonly deposed?: string;
  readonly tainted: boolean;
}

const TARGET: Syntax = {
  code: 'bad_target',
  noun: 'a target',
  example: `module.app, aws_instance.web, 'aws_instance.web[0]' or aws_instance.web.tainted`,
};

export function parseTarget(text: string): Target {
  const reader = new SegmentReader(text, TARGET);
  const module = reader.modules();
  const resource = module.length === 0 || reader.remaining > 1 ? reader.resource() : undefined;
  if (reader.remaining === 0) return { module, resource };

  const suffix = reader.next('the object kind');
  const kind = OBJECT_KINDS.find((candidate) => candidate === suffix.name);
  if (!kind) {
    throw reader.error(
      resource
        ? `only .primary, .tainted or .deposed may follow a resource, not .${suffix.name}`
        : 'the name after the resource type is missing',
    );
  }
  reader.end();
  if (suffix.key === undefined) return { module, resource, kind };
  if (!resource || resource.key !== undefined) throw reader.error(`the key after .${kind} is one too many`);
  return { module, resource: { ...resource, key: suffix.key }, kind };
}

/** An instance's address, its resource and each module around it: what a mistyped target may have meant. */
export function enclosingTargets(text: string): string[] {
  const address = parseAddress(text);
  const modules = address.module.map(({ name }, depth) =>
    printModulePath([...address.module.slice(0, depth), { name }]),
  );
  return [text, printAddress({ ...address, key: undefined }), ...modules];
}

export function selects(target: Target, object: TargetedObject): boolean {
  const { address } = object;
  const { resource } = target;
  if (target.kind !== undefined && target.kind !== kindOf(object)) return false;
  if (!resource) return isInModule(target, address);
  return (
    resource.name === address.name &&
    resource.type === address.type &&
    resource.mode === address.mode &&
    keyMatches(resource.key ?? ANY_KEY, address.key) &&
    target.module.length === address.module.length &&
    isInModule(target, address)
  );
}

function kindOf({ deposed, tainted }: TargetedObject): ObjectKind {
  if (deposed !== undefined) return 'deposed';
  return tainted ? 'tainted' : 'primary';
}

/** As in the engine, a missing key means "every instance" only in a target's last step. */
function isInModule({ module, resource }: Target, address: Address): boolean {
  return module.every(({ name, key }, depth) => {
    const step = address.module[depth];
    const isLast = !resource && depth === module.length - 1;
    return step?.name === name && keyMatches(isLast ? (key ?? ANY_KEY) : key, step.key);
  });
}

function keyMatches(wanted: TraversalKey | undefined, key: InstanceKey | undefined): boolean {
  return wanted === ANY_KEY || wanted === key;
}
