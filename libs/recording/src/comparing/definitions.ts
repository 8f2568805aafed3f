import { groupBy, type JsonValue } from '#core';
import {
  canonicalJson,
  childAt,
  Configuration,
  nameOfFile,
  objectName,
  parseProviderAddress,
  withoutKeys,
  type DataInput,
  type Plan,
  type PlanFile,
  type PriorObject,
  type ResourceChange,
} from '#terraform';
import type { PlanRecorded } from '../records.js';

export interface PlanAndFile extends Pick<PlanRecorded, 'files'> {
  readonly plan: Plan;
  /** Absent when OpenTofu encrypted it. */
  readonly file: PlanFile | undefined;
}

/** How a value that a plan does not show will be computed. */
export interface Definition {
  /** Its expressions, with the values of their variables. */
  readonly text: string;
  /** What they read from data sources and files, by name. */
  readonly inputs: ReadonlyMap<string, string>;
}

/** One plan may have left a data source to its apply, or to another plan's targets. */
export function isSameDefinition(a: Definition, b: Definition): boolean {
  return a.text === b.text && [...a.inputs].every(([name, value]) => (b.inputs.get(name) ?? value) === value);
}

/** The path has no indexes, so it ends at a list. */
function reached(value: JsonValue, [step, ...rest]: readonly string[]): JsonValue {
  const child = step === undefined ? undefined : childAt(value, step);
  return child === undefined ? value : reached(child, rest);
}

/** What a plan's configuration says, in a form that two plans can be compared by. */
export class Definitions {
  private readonly configuration: Configuration;
  private readonly variables: ReadonlyMap<string, string>;
  private readonly providers: ReadonlyMap<string, string>;
  private readonly files: ReadonlyMap<string, string>;
  private readonly data: ReadonlyMap<string, PriorObject[]>;

  constructor({ plan, file, files = [] }: PlanAndFile) {
    this.configuration = new Configuration(file?.modules ?? new Map());
    this.variables = new Map(plan.variables.map(({ name, value }) => [`var.${name}`, canonicalJson(value)]));
    this.providers = new Map(file?.changes.map((change) => [objectName(change), change.provider]));
    this.files = new Map(files.map(({ name, fingerprint }) => [name, fingerprint]));
    const deferred = new Set(
      plan.changes.filter(({ action }) => action === 'read').map(({ address }) => address),
    );
    const read = plan.prior.filter(({ mode, address }) => mode === 'data' && !deferred.has(address));
    this.data = groupBy(read, ({ address }) => withoutKeys(address));
  }

  ofAttribute(address: string, name: string): Definition {
    return this.definition(this.configuration.definitionOf(withoutKeys(address), name));
  }

  ofOutput(name: string): Definition {
    return this.definition(this.configuration.definitionOfOutput(name));
  }

  /** Takes what `providerOf` gives; without that, all providers. Its inputs are left out, as they are mostly credentials. */
  ofProvider(address?: string): string {
    const { module, source, alias } = parseProviderAddress(address ?? '') ?? {};
    const use = source ? { modulePrefix: module ? `${module}.` : '', source, alias } : undefined;
    return this.textOf(this.configuration.definitionOfProvider(use));
  }

  /** The address of the provider configuration that makes a change. */
  providerOf(change: ResourceChange): string | undefined {
    return this.providers.get(objectName(change)) ?? this.providers.get(change.address);
  }

  private textOf(texts: ReadonlyMap<string, string>): string {
    return [...texts].map(([name, text]) => `${name} ${this.variables.get(name) ?? text}`).join('\n');
  }

  private definition(texts: ReadonlyMap<string, string>): Definition {
    const inputs = this.configuration.inputsOf(texts.keys()).flatMap((input): [string, string][] => {
      if ('block' in input) return this.valuesOf(input);
      const fingerprint = this.files.get(nameOfFile(input));
      return fingerprint === undefined ? [] : [[nameOfFile(input), fingerprint]];
    });
    return { text: this.textOf(texts), inputs: new Map(inputs) };
  }

  /** A sensitive one may be a token, which is another at each read. */
  private valuesOf({ block, path }: DataInput): [string, string][] {
    return (this.data.get(block) ?? [])
      .filter(({ sensitive }) => !sensitive.some(([name]) => name === undefined || name === path[0]))
      .map(({ address, values }) => [[address, ...path].join('.'), canonicalJson(reached(values, path))]);
  }
}
