/** JSON Schema, with `arguments` and `returns` for what can be called: a route, a function or a command. */
export type Schema = Record<string, any>;

/** An interface as one schema, and what its `$ref`s name. */
export interface Surface {
  readonly root: Schema;
  readonly definitions: Readonly<Record<string, Schema>>;
}

/** Whether a program gets the value from tfledger, or gives it. */
type Flow = 'gets' | 'gives';

const UPPER_BOUNDS = ['maximum', 'maxLength', 'maxItems'];
const LOWER_BOUNDS = ['minimum', 'minLength', 'minItems'];

export function objectOf(members: [name: string, schema: Schema, required?: boolean][]): Schema {
  return {
    type: 'object',
    properties: Object.fromEntries(members),
    required: members.filter(([, , required]) => required).map(([name]) => name),
  };
}

/** The schema as a list of alternatives, each with one type and at most one value. */
function alternatives(schema: Schema, surface: Surface): Schema[] {
  const expand = (inner: Schema): Schema[] => alternatives(inner, surface);
  if (schema.$ref) return expand(surface.definitions[schema.$ref.split('/').at(-1)]!);
  if (schema.anyOf ?? schema.oneOf) return (schema.anyOf ?? schema.oneOf).flatMap(expand);
  if (schema.allOf?.length === 1) return expand(schema.allOf[0]);
  if (schema.allOf) throw new Error('An allOf of several schemas cannot be compared.');
  if (schema.enum) return schema.enum.map((value: unknown) => ({ type: typeof value, const: value }));
  return Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : [schema];
}

class Comparison {
  private readonly known = new Map<string, string[]>();

  constructor(
    private readonly released: Surface,
    private readonly current: Surface,
  ) {}

  /** Each problem begins with its path below these schemas. */
  compare(old: Schema, now: Schema, flow: Flow): string[] {
    if (!old.$ref || !now.$ref) return this.compareUnions(old, now, flow);
    const key = `${old.$ref} ${now.$ref} ${flow}`;
    // A type that holds itself is taken to be unchanged while it is being compared.
    if (!this.known.has(key)) this.known.set(key, []).set(key, this.compareUnions(old, now, flow));
    return this.known.get(key)!;
  }

  private compareUnions(old: Schema, now: Schema, flow: Flow): string[] {
    const [olds, nows] = [alternatives(old, this.released), alternatives(now, this.current)];
    const covers = (wide: Schema, { type }: Schema): boolean => [undefined, type].includes(wide.type);
    const lost = olds.flatMap((one) => {
      const tries = nows
        .filter((other) => covers(other, one) && [undefined, one.const].includes(other.const))
        .map((other) => (other.type === one.type ? this.compareAlike(one, other, flow) : []));
      return (
        tries.sort((a, b) => a.length - b.length)[0] ??
        `: can no longer be ${one.const ?? one.type ?? 'anything'}`
      );
    });
    // A new value or variant is an addition, but a new kind of value, such as null, is not.
    const strange = nows.filter((other) => flow === 'gets' && !olds.some((one) => covers(one, other)));
    return [...lost, ...strange.map(({ type }) => `: can now be ${type ?? 'anything'}`)];
  }

  private compareAlike(old: Schema, now: Schema, flow: Flow): string[] {
    const below = (name: string, before: unknown, after: unknown, inner = flow): string[] => {
      if (typeof before !== 'object') return [];
      if (typeof after !== 'object') return [` ${name}: is gone`];
      return this.compare(before!, after!, inner).map((problem) => ` ${name}${problem}`);
    };
    const onlyIn = (a: Schema, b: Schema): string[] =>
      (a.required ?? []).filter((name: string) => !b.required?.includes(name));
    return [
      ...Object.entries(old.properties ?? {}).flatMap(([name, member]) =>
        below(name, member, now.properties?.[name]),
      ),
      ...['items', 'additionalProperties', 'returns'].flatMap((part) => below(part, old[part], now[part])),
      ...below('arguments', old.arguments, now.arguments, flow === 'gets' ? 'gives' : 'gets'),
      ...(flow === 'gets'
        ? onlyIn(old, now).flatMap((name) => (now.properties?.[name] ? ` ${name}: may now be absent` : []))
        : [...onlyIn(now, old).map((name) => ` ${name}: is now required`), ...tightened(old, now)]),
    ];
  }
}

function tightened(old: Schema, now: Schema): string[] {
  return [
    ...UPPER_BOUNDS.filter((bound) => now[bound] < (old[bound] ?? Infinity)),
    ...LOWER_BOUNDS.filter((bound) => now[bound] > (old[bound] ?? -Infinity)),
    ...(now.pattern && now.pattern !== old.pattern ? ['pattern'] : []),
  ].map((limit) => `: has a tighter ${limit}`);
}

/** What would break a program that was written against `released`. Additions do not. */
export function breakingChanges(released: Surface, current: Surface): string[] {
  const problems = new Comparison(released, current).compare(released.root, current.root, 'gets');
  return problems.map((problem) => problem.trim());
}
