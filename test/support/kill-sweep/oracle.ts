import { IMPORTED, isAddressOf, type Start, type Thing } from './stack.js';

/** An object as a state holds it. */
export interface Held extends Thing {
  readonly address: string;
  readonly deposed: boolean;
  readonly tainted: boolean;
}

/** What is known after a recovery. Only `state` and `report` come from tfledger. */
export interface Aftermath {
  readonly start: Start;
  readonly things: readonly Thing[];
  readonly state: string;
  readonly report: any;
  /** The creates that the API has refused, by name. */
  readonly refused: readonly string[];
  readonly provisionerRan: boolean;
  readonly fileExists: boolean;
}

export function heldIn(state: string): Held[] {
  return JSON.parse(state)
    .resources.filter(({ type }: any) => type === 'restapi_object')
    .flatMap(({ module, type, name, instances }: any) =>
      instances.map(({ index_key: key, deposed, status, attributes }: any) => ({
        ...JSON.parse(attributes.data),
        id: attributes.id,
        address: `${module ? `${module}.` : ''}${type}.${name}${key === undefined ? '' : `[${key}]`}`,
        deposed: deposed !== undefined,
        tainted: status === 'tainted',
      })),
    );
}

const told = ({ name, gen, id }: Thing): string => `${name} (${id}, generation ${gen})`;

export const nameOf = ({ sent }: any): string => JSON.parse(sent.data ?? '{}').name;

function doubtsAbout({ report }: Aftermath, operation: string, name: string): any[] {
  return report.inDoubt.filter(
    (doubt: any) =>
      doubt.operation === operation &&
      nameOf(doubt) === name &&
      (doubt.address === undefined || isAddressOf(name, doubt.address)),
  );
}

/** The objects that the API has and the state lacks. */
export function outsideState({ things, state }: Pick<Aftermath, 'things' | 'state'>): Thing[] {
  const held = heldIn(state);
  return things.filter(({ id }) => !held.some((object) => object.id === id));
}

/** Every way in which the recovered state and its report differ from what the API really has. */
export function faultsOf(aftermath: Aftermath): string[] {
  const held = heldIn(aftermath.state);
  return [
    ...lostObjects(aftermath),
    ...faultsOfFile(aftermath),
    ...held.flatMap((object) => faultsOfHeld(object, held, aftermath).map((is) => `${is}: ${told(object)}`)),
  ];
}

/** A recovery that had no result to add leaves the plan's refresh, moves and import to the next plan. */
const hasPlansView = ({ report }: Aftermath): boolean => report.version !== undefined;

function lostObjects(aftermath: Aftermath): string[] {
  const outside = outsideState(aftermath).filter(({ id }) => id !== IMPORTED.id || hasPlansView(aftermath));
  const wasThere = (object: Thing): boolean =>
    aftermath.start.things.some(({ id, gen }) => id === object.id && gen === object.gen);
  return outside
    .filter((object) => {
      const alike = outside.filter(({ name }) => name === object.name);
      return wasThere(object) || alike.length > doubtsAbout(aftermath, 'create', object.name).length;
    })
    .map((object) => `lost: ${told(object)}`);
}

function faultsOfFile(aftermath: Aftermath): string[] {
  const { state, report, fileExists } = aftermath;
  const isHeld = JSON.parse(state).resources.some(({ type }: any) => type === 'local_file');
  const isInDoubt = report.inDoubt.some(({ address }: any) => address === 'local_file.gone');
  if (isHeld) return fileExists || !hasPlansView(aftermath) ? [] : ['ghost: the file'];
  return fileExists && !isInDoubt ? ['lost: the file'] : [];
}

function faultsOfHeld(object: Held, held: readonly Held[], aftermath: Aftermath): string[] {
  const { id, name, gen, address } = object;
  const real = aftermath.things.find((thing) => thing.id === id);
  const atStart = heldIn(aftermath.start.state).find((old) => old.id === id && old.gen === gen);
  const isAsStored = !hasPlansView(aftermath) && atStart?.address === address;
  const mayBeGone = doubtsAbout(aftermath, 'delete', name).some(({ sent }) => sent.id === id);
  const faults = {
    doubled: held.filter((other) => other.id === id).length > 1,
    ghost: !real && !mayBeGone,
    outdated: real && real.gen !== gen && doubtsAbout(aftermath, 'update', name).length === 0,
    [`misplaced at ${address}`]: !isAddressOf(name, address) && !isAsStored,
    [object.deposed ? 'deposed' : 'not deposed']: !mayBeDeposed(object, held, aftermath).includes(
      object.deposed,
    ),
    [object.tainted ? 'tainted' : 'not tainted']: !mayBeTainted(object, atStart, aftermath).includes(
      object.tainted,
    ),
  };
  return Object.keys(faults).filter((fault) => faults[fault]);
}

function mayBeDeposed({ name, gen, address }: Held, held: readonly Held[], aftermath: Aftermath): boolean[] {
  if (held.some((other) => other.address === address && other.gen > gen)) return [true];
  // The engine deposes an object just before it sends the create, and undoes that when it hears of a failure.
  const createsFirst = /first|has_deposed|in_module/.test(name) && gen === 1;
  const hasFailed = aftermath.refused.includes(name) && doubtsAbout(aftermath, 'create', name).length === 0;
  return createsFirst && !hasFailed ? [false, true] : [false];
}

function mayBeTainted({ name }: Held, atStart: Held | undefined, { provisionerRan }: Aftermath): boolean[] {
  if (name === 'provisioned') return provisionerRan ? [false, true] : [true];
  return [name === 'broken' || atStart?.tainted === true];
}
