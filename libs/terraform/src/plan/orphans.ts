import {
  isAddress,
  parseAddress,
  printAddress,
  printConfigAddress,
  printModulePath,
  type Address,
} from '../addresses/address.js';
import type { Orphan, OrphanReason } from '../graph/model.js';
import type { Plan, ResourceChange } from './plan.js';

const ENGINE_REASONS = new Map<string | undefined, OrphanReason>([
  ['delete_because_no_resource_config', 'block-removed'],
  ['delete_because_count_index', 'count-shrunk'],
  ['delete_because_each_key', 'key-removed'],
  ['delete_because_no_module', 'module-removed'],
  ['delete_because_wrong_repetition', 'repetition-changed'],
  ['delete_because_no_move_target', 'no-move-target'],
  ['delete_because_enabled_false', 'disabled'],
]);

/** Finds the objects that the configuration no longer has. It needs a plan in normal mode that did not fail. */
export class OrphanFinder {
  private readonly changes: Map<string, ResourceChange>;
  private readonly prior: Set<string>;
  private readonly blocks: Set<string>;
  private readonly liveModules = new Set<string>();
  /** The new path of each module instance that objects moved out of. */
  private readonly movedModules = new Map<string, Address['module']>();

  constructor(plan: Plan) {
    // OpenTofu also lists ephemeral resources, which no state holds.
    const current = plan.changes.filter(
      ({ address, deposed, movedFrom = address }) => !deposed && isAddress(address) && isAddress(movedFrom),
    );
    this.changes = new Map(current.map((change) => [change.movedFrom ?? change.address, change]));
    this.prior = new Set(plan.prior.map((object) => object.address));
    this.blocks = new Set([...plan.moduleCalls, ...plan.resources].map(({ address }) => address));
    for (const { address, movedFrom } of current) {
      if (movedFrom)
        this.movedModules.set(printModulePath(parseAddress(movedFrom).module), parseAddress(address).module);
    }
    const staying = [
      ...plan.prior.filter(({ mode, address }) => mode === 'data' && isAddress(address)),
      ...current.filter((change) => !leaves(change)),
    ];
    for (const { address } of staying) {
      const { module } = parseAddress(address);
      module.forEach((_, depth) => this.liveModules.add(printModulePath(module.slice(0, depth + 1))));
    }
  }

  /** Whether the plan has an entry for the object, which a targeted plan has only for some. */
  hasPlanned(stored: string): boolean {
    return this.changes.has(stored);
  }

  /** `stored` is the address of a current object in the state that was planned from. */
  find(stored: string): Orphan | undefined {
    const change = this.changes.get(stored);
    if (change?.mode === 'managed') return this.managedOrphan(stored, change);
    // A plan lists no change for a data source that it drops. A targeted plan keeps those outside its targets.
    if (change || this.prior.has(stored)) return undefined;
    const address = parseAddress(stored);
    if (address.mode !== 'data' || this.movedWithModule(address)) return undefined;
    return { address: stored, mode: 'data', reason: this.dataReason(address) };
  }

  private managedOrphan(address: string, change: ResourceChange): Orphan | undefined {
    const forgotten = change.action === 'forget' || undefined;
    // The engine need not give a reason for what a `removed` block forgets.
    const reason = ENGINE_REASONS.get(change.reason) ?? (forgotten && 'block-removed');
    if (!reason || !leaves(change)) return undefined;
    // The engine says that the resource's block was removed even when the whole module's block was.
    const lostModule = reason === 'block-removed' && !this.hasModuleBlock(parseAddress(change.address));
    const movedTo = change.movedFrom && change.address;
    return { address, mode: 'managed', reason: lostModule ? 'module-removed' : reason, movedTo, forgotten };
  }

  private dataReason(address: Address): OrphanReason {
    if (!this.hasModuleBlock(address)) return 'module-removed';
    if (!this.blocks.has(printConfigAddress(address))) return 'block-removed';
    const keyed = address.module.slice(0, address.module.findLastIndex(({ key }) => key !== undefined) + 1);
    if (keyed.length > 0 && !this.liveModules.has(printModulePath(keyed))) return 'module-removed';
    if (address.key === undefined) return 'repetition-changed';
    return typeof address.key === 'number' ? 'count-shrunk' : 'key-removed';
  }

  private movedWithModule(address: Address): boolean {
    const module = this.movedModules.get(printModulePath(address.module));
    return module !== undefined && this.prior.has(printAddress({ ...address, module }));
  }

  private hasModuleBlock({ module }: Address): boolean {
    return module.length === 0 || this.blocks.has(printModulePath(module.map(({ name }) => ({ name }))));
  }
}

function leaves({ action }: ResourceChange): boolean {
  return action === 'delete' || action === 'forget';
}
