import type { Report } from './messages.js';

const ADDRESS = String.raw`[^\s".:]+\.(?:[^\s"]|"(?:[^"\\]|\\.)*")+?`;
/** What follows the address is a deposed object's key, or the type of a provisioner whose output this is. */
const ABOUT_OBJECT = new RegExp(
  String.raw`^(${ADDRESS})(?: \(deposed object \w+\)|( \([\w-]+\)))?: (.*)$`,
  's',
);
const STARTED = /^(\w+)\.\.\.(?: |$)/;
const COMPLETED = /^(\w+) complete after /;
const PROVISIONING = /^Provisioning with '(.+)'\.\.\.$/;
const ID = / \[(\w+)=(.*)\]$/s;
/** An address is far shorter, and a provisioner's output is known by its start. */
const MAX_READ_LENGTH = 64 * 1024;

const ACTIONS = new Map([
  ['Creating', 'create'],
  ['Creation', 'create'],
  ['Modifying', 'update'],
  ['Modifications', 'update'],
  ['Destroying', 'delete'],
  ['Destruction', 'delete'],
  ['Reading', 'read'],
  ['Read', 'read'],
]);

/** A line about one object. `report` is absent where it tells of no start or end, as "Still creating" does. */
export interface ProgressLine {
  readonly report?: Report;
}

/** The object that a line, without its colours, says is being refreshed. */
export function refreshedIn(line: string): string | undefined {
  const [, address, , text] = ABOUT_OBJECT.exec(line.slice(0, MAX_READ_LENGTH)) ?? [];
  return text?.startsWith('Refreshing state...') ? address : undefined;
}

/** Reads a line that the engine prints for people, without its colours. */
export function readProgressLine(line: string): ProgressLine | undefined {
  const [, address, provisionerOutput, text = ''] = ABOUT_OBJECT.exec(line.slice(0, MAX_READ_LENGTH)) ?? [];
  if (address === undefined) return undefined;
  if (provisionerOutput) return {};
  const about = { type: 'EngineReported', address } as const;
  const provisioner = PROVISIONING.exec(text)?.[1];
  if (provisioner) return { report: { ...about, event: 'provision_start', provisioner } };

  const [started, completed] = [STARTED.exec(text)?.[1], COMPLETED.exec(text)?.[1]];
  const action = ACTIONS.get(started ?? completed ?? '');
  if (!action) return {};
  const [, idKey, idValue] = ID.exec(text) ?? [];
  return { report: { ...about, event: started ? 'apply_start' : 'apply_complete', action, idKey, idValue } };
}
