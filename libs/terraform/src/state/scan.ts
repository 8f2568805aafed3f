import { finish, type Steps } from '#core';
import { JsonFault } from '../json-cursor.js';
import { describeOpaque, isSerial } from './opaque.js';
import { PreviousInstances } from './previous-instances.js';
import { scanModules, type Modules } from './scan-v3.js';
import { scanResources, type Resources } from './scan-v4.js';
import {
  noteScannedBeside,
  objectName,
  sameBytes,
  type OutputEntry,
  type ReadableState,
  type ScannedState,
  type Span,
  type StateEntry,
} from './scanned-state.js';
import { ShapeFault, StateCursor } from './state-cursor.js';

export interface ScanOptions {
  readonly maxDepth: number;
  /** An earlier version. Instances that still have its bytes are not read again. */
  readonly previous?: ScannedState;
}

interface TopLevel {
  version?: string;
  engineVersion?: string;
  serial?: string;
  lineage?: string;
  outputs?: OutputEntry[];
  resources?: Resources;
  modules?: Modules;
  readonly keys: Set<string>;
}

/** Validates a state and finds its objects and outputs. Whatever cannot be read with certainty is opaque. */
export function scanState(bytes: Buffer, options: ScanOptions): ScannedState {
  return finish(scanInSteps(bytes, options));
}

/** `scanState`, with a pause at each instance. */
export function* scanInSteps(bytes: Buffer, options: ScanOptions): Steps<ScannedState> {
  const previous = options.previous?.kind === 'readable' ? options.previous : undefined;
  try {
    const top = yield* scanTopLevel(new StateCursor(bytes, options.maxDepth), previous);
    const state = yield* assemble(bytes, top, previous);
    if (state && previous) noteScannedBeside(previous, state);
    return state ?? describeOpaque(bytes, options.maxDepth);
  } catch (error) {
    if (error instanceof ShapeFault) return describeOpaque(bytes, options.maxDepth, error);
    if (error instanceof JsonFault) return describeOpaque(bytes, options.maxDepth);
    throw error;
  }
}

function* scanTopLevel(cursor: StateCursor, previous: ReadableState | undefined): Steps<TopLevel> {
  const top: TopLevel = { keys: new Set() };
  const instances = previous?.formatVersion === 4 ? new PreviousInstances(previous, cursor.bytes) : undefined;
  for (const key of cursor.keysOf('The file')) {
    if (top.keys.has(key)) throw new ShapeFault('A top-level field appears twice', cursor.offset);
    top.keys.add(key);
    if (key === 'version') top.version = cursor.readText();
    else if (key === 'terraform_version') top.engineVersion = cursor.text('"terraform_version"');
    else if (key === 'serial') top.serial = scanSerial(cursor);
    else if (key === 'lineage') top.lineage = cursor.text('"lineage"');
    else if (key === 'outputs') top.outputs = cursor.outputs();
    else if (key === 'resources') top.resources = yield* scanResources(cursor, instances);
    else if (key === 'modules') top.modules = scanModules(cursor);
    else cursor.skipValue();
  }
  cursor.expectEnd();
  return top;
}

function scanSerial(cursor: StateCursor): string {
  const offset = cursor.offset;
  const serial = cursor.readText();
  if (!isSerial(serial)) throw new ShapeFault('"serial" is not a whole number of at most 64 bits', offset);
  return serial;
}

function* assemble(bytes: Buffer, top: TopLevel, previous?: ReadableState): Steps<ReadableState | undefined> {
  if ((top.version !== '3' && top.version !== '4') || top.keys.has('encrypted_data')) return undefined;
  const isLegacy = top.version === '3';
  const [own, foreign] = isLegacy ? [top.modules, top.resources] : [top.resources, top.modules];
  const misplaced = foreign?.entries[0];
  if (misplaced)
    throw new ShapeFault(`An object is not laid out as in state format ${top.version}`, misplaced.start);
  const entries = own?.entries ?? [];
  const outputs = (isLegacy ? top.modules?.outputs : top.outputs) ?? [];
  if (isLegacy && top.keys.has('backend') && entries.length + outputs.length === 0) return undefined;
  if (!hasSameObjects(entries, previous?.entries)) yield* refuseDuplicates(entries);

  const link = <T extends Span>(spans: T[], earlier: T[] | undefined, nameOf: (span: T) => string): T[] => {
    if (!previous) return spans;
    const byName = new Map(earlier?.map((span) => [nameOf(span), span]));
    return spans.map((span) => {
      const sameName = byName.get(nameOf(span));
      const isSame = sameName && sameBytes(bytes, span, previous.bytes, sameName);
      return isSame ? { ...span, previousStart: sameName.start } : span;
    });
  };
  return {
    kind: 'readable',
    bytes,
    formatVersion: isLegacy ? 3 : 4,
    engineVersion: top.engineVersion,
    serial: top.serial,
    lineage: top.lineage,
    entries: isLegacy ? link(entries, previous?.entries, objectName) : entries,
    outputs: link(outputs, previous?.outputs, (output) => output.name),
    heads: top.resources?.heads ?? [],
    resourceSpans: top.resources?.spans ?? [],
  };
}

function hasSameObjects(entries: readonly StateEntry[], earlier: readonly StateEntry[] = []): boolean {
  return (
    entries.length === earlier.length &&
    entries.every(
      ({ address, deposed }, index) =>
        address === earlier[index]?.address && deposed === earlier[index].deposed,
    )
  );
}

function* refuseDuplicates(entries: readonly StateEntry[]): Steps<void> {
  const names = new Set<string>();
  for (const [position, entry] of entries.entries()) {
    yield;
    const name = objectName(entry);
    if (names.add(name).size === position)
      throw new ShapeFault('Two objects have the same address', entry.start);
  }
}
