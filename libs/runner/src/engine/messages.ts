import type { Diagnostic, EngineReported } from '#api';
import { parseJson } from '#core';
import type { JsonValue } from '#core';

export interface EngineDiagnostic extends Diagnostic {
  readonly range?: { readonly filename: string; readonly start: { readonly line: number } };
  readonly snippet?: {
    readonly context?: string | null;
    readonly code: string;
    readonly start_line: number;
    readonly values?: readonly { readonly traversal: string; readonly statement: string }[] | null;
  };
}

/** The fields that we use of a line of the engine's `-json` output. */
export interface EngineMessage {
  readonly type: string;
  readonly '@message': string;
  readonly hook?: {
    readonly resource?: { readonly addr: string };
    readonly action?: string;
    readonly id_key?: string;
    readonly id_value?: string;
    readonly provisioner?: string;
  };
  readonly diagnostic?: EngineDiagnostic;
  readonly changes?: { readonly remove: number };
  readonly outputs?: Readonly<Record<string, { readonly sensitive: boolean; readonly value?: JsonValue }>>;
}

export type Report = Omit<EngineReported, 'at'>;

const REPORTED = /^(apply|provision)_(start|complete|errored)$/;

/** Undefined for a line that is not a message, such as the engine's notice of an interrupt. */
export function readMessage(line: string): EngineMessage | undefined {
  try {
    const message = JSON.parse(line) as Partial<EngineMessage> | null;
    if (typeof message?.type !== 'string') return undefined;
    // Only outputs can hold numbers with more digits than a double has.
    return (message.type === 'outputs' ? parseJson(line) : message) as unknown as EngineMessage;
  } catch {
    return undefined;
  }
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
