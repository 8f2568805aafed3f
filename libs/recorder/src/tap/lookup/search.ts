import { messageOf } from '#core';
import { childAt, embeddedJson, mapChildren, type PluginValue } from '#terraform';
import { checkCandidate, hasSentName, type Candidate, type Sent } from './check-candidate.js';
import { argumentsFrom, importGuesses } from './lookup-arguments.js';
import { lookupFailure, type ProviderObject, type ProviderReader } from './provider-reader.js';
import { completedBy, isBlank } from './similarity.js';

const MADE_UP = 'tfledger_lookup';

/** Matching an error's wording is unreliable, so it is used only to withhold a conclusion. */
const SEVERAL_MATCH = /multiple|more than one|too many/i;

export type LookupMethod = 'answer' | 'id' | 'identity' | 'list' | 'data source' | 'import' | 'read';

export interface SearchResult {
  readonly method?: LookupMethod;
  readonly candidates: readonly Candidate[];
  /** Whether the create can have left no object but these. */
  readonly isComplete: boolean;
  /** What went wrong on the way. It may quote secrets. */
  readonly failures: readonly string[];
}

export interface SearchedObject extends Sent {
  /** What is known of the object from the call's answer or from the engine. */
  readonly answer?: ProviderObject | undefined;
  readonly id?: string | undefined;
  readonly isSecret: (text: string) => boolean;
  /** Spares the check of an object that the state is sure to hold. */
  readonly isHeld: (object: ProviderObject) => boolean;
  /** Whether the state has objects of this type and provider configuration. */
  readonly hasSiblings: boolean;
}

/** Undefined when the type cannot be looked for in this way. */
type Attempt = Promise<Pick<SearchResult, 'candidates' | 'isComplete'> | undefined>;

/** The search for the object that one create may have made. It knows nothing of any resource type. */
export class Search {
  private readonly failures: string[] = [];
  private madeUpRead: Promise<boolean> | undefined;
  private result: Omit<SearchResult, 'failures'> = { candidates: [], isComplete: false };

  constructor(
    private readonly reader: ProviderReader,
    private readonly wanted: SearchedObject,
  ) {}

  /** Tries the methods that the provider's schemas describe. */
  async ask(): Promise<void> {
    await this.attempt('answer', () => this.byAnswer());
    await this.attempt('id', () => this.byId());
    await this.attempt('identity', () => this.byIdentity());
    await this.attempt('list', () => this.byList());
    await this.attempt('data source', () => this.byDataSource());
  }

  /** An id of the wrong form may crash a provider, so guessing starts only after every search has run `ask`. */
  async guess(): Promise<SearchResult> {
    await this.attempt('import', () => this.byGuesses());
    await this.attempt('read', () => this.byReading());
    return { ...this.result, failures: this.failures };
  }

  private async attempt(method: LookupMethod, look: () => Attempt): Promise<void> {
    if (this.result.isComplete || this.result.candidates.length > 0) return;
    try {
      const found = await look();
      if (found) this.result = { ...found, method };
    } catch (error) {
      this.failures.push(`by ${method}: ${messageOf(error)}`);
    }
  }

  private async byAnswer(): Attempt {
    const { answer } = this.wanted;
    return answer && this.known(await this.reader.read(answer));
  }

  private async byId(): Attempt {
    const { id, planned } = this.wanted;
    // Importing a random password by its id, which is "none", would make that the password.
    if (id === undefined || (await this.readsMadeUpObjects())) return undefined;
    const imported = await this.reader.import({ id });
    // An id is not always what an import takes, so finding nothing shows nothing.
    if (!imported || childAt(imported.value, 'id') !== id) return undefined;
    const value = completedBy(planned, imported.value, this.reader.schema.type);
    return this.known(await this.reader.read({ ...imported, value }));
  }

  private async known(object: ProviderObject | undefined): Attempt {
    // Some reads take any failure to mean that the object is gone, as that of an S3 bucket does.
    const config = object ? undefined : this.listConfig();
    if (config) await this.reader.requireAnswering(config);
    const found = object && {
      object,
      imported: object,
      isNamed: hasSentName(this.wanted, object),
      differing: [],
      unfinished: [],
    };
    return { candidates: found ? [found] : [], isComplete: true };
  }

  private async byIdentity(): Attempt {
    const { identitySchema } = this.reader;
    const identity = identitySchema && argumentsFrom(identitySchema, this.wanted.planned);
    if (!identity) return undefined;
    const object = await this.reader.import({ identity });
    if (!object) return this.known(undefined);
    const candidate = await checkCandidate(this.reader, this.wanted, object);
    if (!candidate) throw lookupFailure('an object has the identity that was sent, and other values');
    return { candidates: [{ ...candidate, isNamed: true }], isComplete: true };
  }

  private listConfig(): PluginValue | undefined {
    const { listSchema } = this.reader;
    return listSchema && argumentsFrom(listSchema, this.wanted.planned);
  }

  private async byList(): Attempt {
    const { reader, wanted } = this;
    const config = this.listConfig();
    if (!config) return undefined;
    const objects = await reader.list(config);
    const candidates: Candidate[] = [];
    for (const listed of objects) {
      const importFully = (): Promise<ProviderObject | undefined> =>
        reader.import({ identity: listed.identity });
      const object = listed.value === null ? await importFully() : listed;
      const candidate =
        object && !wanted.isHeld(object) && (await checkCandidate(reader, wanted, object, importFully));
      if (candidate) candidates.push(candidate);
    }
    if (candidates.length > 0) return { candidates, isComplete: this.failures.length === 0 };
    return this.confirmNone(objects.length === 0);
  }

  /** A list may be empty without an error: that of VPCs is, when the AWS provider does not know its account. */
  private async confirmNone(isEmpty: boolean): Attempt {
    const { reader, wanted } = this;
    const second = await this.byDataSource().catch((error: unknown) => {
      if (isEmpty && SEVERAL_MATCH.test(messageOf(error)))
        throw lookupFailure('it is empty, but the data source finds several objects');
    });
    const isScoped = [...(reader.listSchema?.attributes.values() ?? [])].some(({ required }) => required);
    if (!second && isEmpty && wanted.hasSiblings && !isScoped)
      throw lookupFailure('it lacks objects that the state holds');
    return { candidates: second?.candidates ?? [], isComplete: this.failures.length === 0 };
  }

  /** A data source reports "not found" as it does any other error, so this can never show that there is no object. */
  private async byDataSource(): Attempt {
    const { reader, wanted } = this;
    const config = reader.dataSchema && argumentsFrom(reader.dataSchema, wanted.planned);
    if (!config || (await this.readsMadeUpObjects())) return undefined;
    const data = await reader.readData(config);
    const id = childAt(data, 'id');
    const imported = typeof id === 'string' ? await reader.import({ id }).catch(() => undefined) : undefined;
    const candidate = await checkCandidate(reader, wanted, imported ?? this.objectFrom(data));
    return candidate && { candidates: [candidate], isComplete: false };
  }

  /** For a type that has no import: what was sent, with the data source's texts of the same name. */
  private objectFrom(data: PluginValue): ProviderObject {
    const { type, attributes } = this.reader.schema;
    const value = mapChildren(this.wanted.planned, (sent, name) => {
      const found = childAt(data, name);
      const isGiven = typeof found === 'string' && attributes.get(String(name))?.type === 'string';
      return isGiven && !isBlank(sent) ? found : sent;
    });
    const knownBy = [...(this.reader.dataSchema?.attributes ?? [])]
      .filter(([name, { required }]) => required && attributes.has(name))
      .map(([name]) => name);
    return { value: completedBy(value, null, type), identity: null, ...(knownBy.length > 0 && { knownBy }) };
  }

  /**
   * Whether the provider reads back an object that is made up. Then the type exists only in the state, as a random
   * string does, or it stands for an action, such as invoking a function, which its data source would repeat.
   */
  private readsMadeUpObjects(): Promise<boolean> {
    const { type, attributes } = this.reader.schema;
    const madeUp = mapChildren(completedBy(this.wanted.planned, null, type), (sent, name) => {
      const attribute = attributes.get(String(name));
      if (name === 'id' && attribute?.type === 'string') return MADE_UP;
      return attribute?.required && typeof sent === 'string' && !embeddedJson(sent) ? sent + MADE_UP : sent;
    });
    return (this.madeUpRead ??= this.reader.read({ value: madeUp, identity: null }).then(
      (read) => read !== undefined && childAt(read.value, 'id') === childAt(madeUp, 'id'),
      () => false,
    ));
  }

  /** Some reads go by the attributes and not by the id. That finds the object if they also tell its id, or it has none. */
  private async byReading(): Attempt {
    const { reader, wanted } = this;
    const { type, attributes } = reader.schema;
    if (await this.readsMadeUpObjects()) return undefined;
    const value = mapChildren(completedBy(wanted.planned, null, type), (sent, name) =>
      name === 'id' ? (sent ?? MADE_UP) : sent,
    );
    const read = await reader.read({ value, identity: null }).catch(() => undefined);
    const id = read && childAt(read.value, 'id');
    if (!read || id === MADE_UP || (id !== undefined && isBlank(id))) return undefined;
    const knownBy = [...attributes].flatMap(([name, { required }]) => (required ? [name] : []));
    const candidate = await checkCandidate(reader, wanted, id === undefined ? { ...read, knownBy } : read);
    return candidate && { candidates: [candidate], isComplete: false };
  }

  private async byGuesses(): Attempt {
    const { reader, wanted } = this;
    if (await this.readsMadeUpObjects())
      throw lookupFailure('the provider does not read objects of this type from anywhere');
    const candidates: Candidate[] = [];
    const refusals = new Set<string>();
    for (const id of importGuesses(reader.schema, wanted.config, wanted.isSecret)) {
      const object = await reader
        .import({ id })
        .catch((error: unknown) => void refusals.add(messageOf(error).replaceAll(id, 'ID')));
      const candidate = object && (await checkCandidate(reader, wanted, object));
      if (!candidate) continue;
      if (candidate.differing.length === 0) return { candidates: [candidate], isComplete: false };
      if (candidate.isNamed) candidates.push(candidate);
    }
    if (candidates.length > 0) return { candidates, isComplete: false };
    // Only a person can tell a missing object from a missing permission. The first ones are about the id's form.
    if (refusals.size > 0) throw lookupFailure(`no id gave it: ${[...refusals].reverse().join('; ')}`);
    return undefined;
  }
}
