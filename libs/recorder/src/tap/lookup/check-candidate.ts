import { childAt, embeddedJson, leavesOf, type PluginValue } from '#terraform';
import type { ProviderObject, ProviderReader } from './provider-reader.js';
import { completedBy, isBlank, similarityOf, type Similarity } from './similarity.js';

/** What a create was given. */
export interface Sent {
  readonly planned: PluginValue;
  readonly config: PluginValue;
}

export interface Candidate {
  /** As the create would have left it in the state: what the API cannot give back is as it was sent. */
  readonly object: ProviderObject;
  /** As the API alone gives it. */
  readonly imported: ProviderObject;
  /** Whether it has a name that was sent, so that the create cannot have made a different object. */
  readonly isNamed: boolean;
  /** Attributes in which it cannot be what the create left, unless someone changed it since. */
  readonly differing: readonly string[];
  /** Attributes that the create had yet to set. */
  readonly unfinished: readonly string[];
}

interface Difference {
  readonly name: string;
  readonly similarity: Similarity;
  readonly replaces: boolean;
}

/** The provider's own plan says which spellings mean the same, and which attributes an object cannot change. */
async function differencesOf(
  reader: ProviderReader,
  sent: Sent,
  object: ProviderObject,
): Promise<Difference[]> {
  const { type, attributes } = reader.schema;
  const { planned, replaces } = await reader.plan(
    object,
    completedBy(sent.planned, object.value, type),
    sent.config,
  );
  return [...attributes]
    .filter(([, { required, optional, writeOnly }]) => (required || optional) && !writeOnly)
    .map(([name, attribute]) => ({
      name,
      similarity: similarityOf(
        childAt(planned, name) ?? null,
        childAt(object.value, name) ?? null,
        attribute.type,
      ),
      replaces: replaces.some(([first]) => first === name),
    }))
    .filter(({ similarity }) => similarity !== 'same');
}

export function hasSentName({ config }: Sent, { value }: ProviderObject): boolean {
  const texts = leavesOf(config)
    .flatMap((leaf) => (typeof leaf === 'string' ? [leaf, ...leavesOf(embeddedJson(leaf) ?? null)] : []))
    .map(String);
  const [id, name] = [childAt(value, 'id'), childAt(config, 'name')];
  if (typeof name === 'string' && name !== '' && name === childAt(value, 'name')) return true;
  return (
    typeof id === 'string' && (texts.includes(id) || id.split(/[/:,]/).every((part) => texts.includes(part)))
  );
}

/** Undefined for an object that the create cannot have made. */
export async function checkCandidate(
  reader: ProviderReader,
  sent: Sent,
  listed: ProviderObject,
  importFully: () => Promise<ProviderObject | undefined> = () => Promise.resolve(listed),
): Promise<Candidate | undefined> {
  // An import leaves blank what it cannot read, so at first only values that contradict count.
  const contradictions = (await differencesOf(reader, sent, listed)).filter(
    ({ similarity }) => similarity === 'different',
  );
  if (contradictions.some(({ replaces }) => replaces)) return undefined;

  const imported = await importFully();
  const object =
    imported &&
    (await reader.read({
      ...imported,
      value: completedBy(sent.planned, imported.value, reader.schema.type),
    }));
  if (!imported || !object) return undefined;
  const differences = await differencesOf(reader, sent, object);
  if (differences.some(({ replaces, similarity }) => replaces && similarity === 'different'))
    return undefined;

  const isNamed = listed.knownBy !== undefined || hasSentName(sent, object);
  const isTagged = [...reader.schema.attributes].some(
    ([name, { type }]) =>
      type[0] === 'map' &&
      !isBlank(childAt(sent.config, name)) &&
      !isBlank(childAt(imported.value, name)) &&
      !differences.some((difference) => difference.name === name),
  );
  const isUnfinished = ({ similarity, replaces }: Difference): boolean =>
    !replaces && (similarity === 'unfinished' || (similarity === 'lacking' && (isNamed || isTagged)));
  // A read may keep a text that it was given. A number, though, is often just the importer's default.
  const contradicted = contradictions.filter(
    ({ name }) => typeof childAt(imported.value, name) !== 'number' && !isBlank(childAt(sent.config, name)),
  );
  const differing = [...contradicted, ...differences.filter((difference) => !isUnfinished(difference))];
  return {
    object,
    imported,
    isNamed,
    differing: [...new Set(differing.map(({ name }) => name))],
    unfinished: differences.filter(isUnfinished).map(({ name }) => name),
  };
}
