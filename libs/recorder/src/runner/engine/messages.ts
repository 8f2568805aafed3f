import { orUndefined } from '#core';
import type { Diagnostic, EngineReported, SourceLocation } from '#recording';

export interface EngineDiagnostic extends Diagnostic {
  readonly range?: { readonly filename: string; readonly start: { readonly line: number } };
  readonly snippet?: { readonly context?: string | null };
}

/** Whether the diagnostic was printed for people or as JSON. */
export function locationOf({ location, range, snippet }: EngineDiagnostic): SourceLocation | undefined {
  if (!range) return location;
  return { file: range.filename, line: range.start.line, block: snippet?.context ?? undefined };
}

/** The fields that we use of a line of the engine's `-json` output. */
export interface EngineMessage {
  readonly type: string;
  readonly hook?: {
    readonly resource?: { readonly addr: string };
    readonly action?: string;
    readonly id_key?: string;
    readonly id_value?: string;
    readonly provisioner?: string;
  };
  readonly diagnostic?: EngineDiagnostic;
  readonly changes?: { readonly remove: number };
}

export type Report = Omit<EngineReported, 'at'>;

const REPORTED = /^(apply|provision)_(start|complete|errored)$/;

/** Undefined for a line that is not a message, such as the engine's notice of an interrupt. */
export function readMessage(line: string): EngineMessage | undefined {
  const message = orUndefined(() => JSON.parse(line) as Partial<EngineMessage> | null);
  return typeof message?.type === 'string' ? (message as EngineMessage) : undefined;
}

export function reportOf({ type, hook }: EngineMessage): Report | undefined {
  if (!REPORTED.test(type) || !hook?.resource) return undefined;
  return {
    type: 'EngineReported',
    event: type as Report['event'],
    address: hook.resource.addr,
    action: hook.action,
    idKey: hook.id_key,
    idValue: hook.id_value,
    provisioner: hook.provisioner,
  };
}
