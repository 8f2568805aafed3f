import type { DoubtEvidence } from '#contract';
import { isJsonObject } from '#core';
import type { RecordedObject, RecordedValue } from '#recording';
import {
  childAt,
  embeddedJson,
  fieldPathOf,
  fromStateJson,
  hasUnknown,
  leavesOf,
  mapChildren,
  markedPaths,
  splitWriteOnly,
  toStateJson,
  Unknown,
  valueAt,
  withValueAt,
  type PluginValue,
} from '#terraform';
import type { Candidate } from '../../tap/lookup/check-candidate.js';
import { blankOf } from '../../tap/lookup/lookup-arguments.js';
import { lookupFailure, type ProviderObject, type ProviderReader } from '../../tap/lookup/provider-reader.js';
import type { SearchedObject } from '../../tap/lookup/search.js';
import { isBlank } from '../../tap/lookup/similarity.js';
import { recordedValue } from '../../tap/recording/recorded-value.js';
import { Withheld } from '../../tap/recording/withheld.js';
import type { Match } from './findings.js';
import { factsOf } from './held-objects.js';
import type { ProbedChange } from './probe.js';
import { keysOf } from './same-object.js';

const CREATION_TIME = /creat|^launch_time$/i;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:?\d\d)$/;
/** APIs give whole seconds. */
const CLOCK_GRAIN_MS = 1000;

const textsOf = (value: PluginValue): string[] => leavesOf(value).filter((leaf) => typeof leaf === 'string');

/** What one create was sent, and what may be said and kept of an object that fits it. */
export class CreateInDoubt implements Pick<
  SearchedObject,
  'planned' | 'config' | 'answer' | 'id' | 'isSecret'
> {
  readonly planned: PluginValue;
  readonly config: PluginValue;
  readonly answer: ProviderObject | undefined;
  readonly id: string | undefined;
  private readonly isUnconfigured: boolean;
  private readonly secrets: string[];
  private readonly writeOnly: string[];

  constructor(
    private readonly doubt: DoubtEvidence,
    private readonly reader: ProviderReader,
    { call, response, change }: ProbedChange,
  ) {
    const { schema } = reader;
    const isOwn = change.address === doubt.address;
    this.isUnconfigured = doubt.address !== null && !isOwn;
    const current = isOwn ? call.requestValue('config') : null;
    if (!doubt.planned && !(isOwn && call.requestValue('priorState') === null))
      throw lookupFailure('what was sent was not recorded');
    // Where the tap did not see the call, today's plan is the nearest thing.
    this.planned = doubt.planned ? this.decode(doubt.planned) : call.responseValue(response, 'plannedState');
    const sentConfig = doubt.config ? this.decode(doubt.config) : current;
    // Write-only values are never stored, and a provider plans otherwise without them.
    const { writeOnly } = splitWriteOnly(schema, current);
    this.config = writeOnly.reduce((config, { path, value }) => withValueAt(config, path, value), sentConfig);
    this.writeOnly = writeOnly.flatMap(({ value }) => textsOf(value));
    this.answer =
      doubt.answer?.schemaVersion === schema.version ? this.decodeAnswer(doubt.answer) : undefined;
    this.id = doubt.objectId;

    const marked = [
      ...markedPaths(schema, this.planned, 'sensitive'),
      ...(isOwn ? change.afterSensitive.map(fieldPathOf) : []),
    ];
    this.secrets = [
      ...this.writeOnly,
      ...marked.flatMap((path) => textsOf(valueAt(this.planned, path) ?? null)),
    ].filter(Boolean);
  }

  readonly isSecret = (text: string): boolean => this.secrets.some((secret) => text.includes(secret));

  /** For a provider's message, which may quote a secret or a part of a secret document. */
  scrub(text: string): string {
    const withheld = new Withheld();
    withheld.add([this.secrets, this.secrets.map((secret) => embeddedJson(secret) ?? null)]);
    return withheld.scrub(text);
  }

  nameOf({ imported }: Candidate): string {
    const { schema, identitySchema } = this.reader;
    const keys = keysOf(factsOf(imported), identitySchema);
    if (keys.length === 0) return 'an object without an id';
    const isHidden = ([name, value]: [string, string]): boolean =>
      schema.attributes.get(name)?.sensitive === true || this.isSecret(value);
    return keys.map((key) => (isHidden(key) ? '(sensitive)' : key[1])).join('/');
  }

  matchOf(candidate: Candidate, isKnown: boolean): Match {
    const { schema } = this.reader;
    const createdAt = this.creationTime(candidate.object.value);
    const isNewer =
      createdAt !== undefined && Date.parse(createdAt) + CLOCK_GRAIN_MS > Date.parse(this.doubt.startedAt);
    const isLost = (name: string): boolean =>
      hasUnknown(childAt(this.planned, name) ?? null) && isBlank(childAt(candidate.object.value, name));
    return {
      object: this.recorded(candidate.object),
      name: this.nameOf(candidate),
      createdAt,
      mayBeOlder: !isKnown && !isNewer,
      unfinished: candidate.unfinished,
      unconfigured: this.isUnconfigured,
      lost: [...schema.attributes].flatMap(([name, { sensitive, optional }]) =>
        sensitive && !optional && isLost(name) ? [name] : [],
      ),
    };
  }

  private creationTime(value: PluginValue): string | undefined {
    const times = [...this.reader.schema.attributes].flatMap(([name, { computed, sensitive, nested }]) => {
      const found = childAt(value, name);
      const isTime =
        computed && !sensitive && !nested && CREATION_TIME.test(name) && typeof found === 'string';
      return isTime && TIMESTAMP.test(found) && !Number.isNaN(Date.parse(found))
        ? [new Date(found).toISOString()]
        : [];
    });
    return times.sort()[0];
  }

  private recorded({ value, identity, private: data }: ProviderObject): RecordedObject {
    const { schema, identitySchema } = this.reader;
    // A read may fetch into an ordinary attribute what was sent as write-only.
    const kept = mapChildren(value, (found, name) =>
      typeof found === 'string' && this.writeOnly.includes(found) && childAt(this.planned, name) !== found
        ? null
        : found,
    );
    const stored = toStateJson(identity);
    return {
      ...recordedValue(schema, kept),
      schemaVersion: schema.version,
      private: data?.toString('base64'),
      ...(isJsonObject(stored) && { identity: stored, identitySchemaVersion: identitySchema?.version }),
    };
  }

  /** A newer provider may have more attributes. A set that held unknown values keeps its known ones. */
  private decode({ value, unknown = [] }: RecordedValue): PluginValue {
    const { schema } = this.reader;
    const whole = fromStateJson({ ...(toStateJson(blankOf(schema)) as object), ...value }, schema.type);
    return unknown.map(fieldPathOf).reduce((rest, path) => {
      const known = valueAt(rest, path) ?? null;
      return withValueAt(rest, path, known === null ? new Unknown() : known);
    }, whole);
  }

  private decodeAnswer(answer: RecordedObject): ProviderObject {
    const { identitySchema } = this.reader;
    const hasIdentity =
      identitySchema && answer.identity && answer.identitySchemaVersion === identitySchema.version;
    return {
      value: this.decode({ value: answer.value }),
      identity: hasIdentity ? fromStateJson(answer.identity, identitySchema.type) : null,
      private: answer.private === undefined ? undefined : Buffer.from(answer.private, 'base64'),
    };
  }
}
