import type { Random } from '../fuzz/random.js';
import { restapiRequirement } from './rest-api.js';
import type { Engine } from './workspace.js';

const SHAPES = ['single', 'file', 'counted', 'module', 'keyed-module'] as const;
const ROUTES = ['direct', 'local', 'built-in', 'dynamic', 'depends_on'] as const;

interface Node {
  readonly name: string;
  readonly shape: (typeof SHAPES)[number];
  value: number;
  count: number;
  /** Changing it replaces the objects. */
  generation: number;
  needs: { on: Node; route: (typeof ROUTES)[number] }[];
}

/** With an even value, the provider puts no outside change back. */
const objectBlock = (
  name: string,
  id: string,
  value: string,
  inputs: string,
  generation: string,
  more = '',
) => `
resource "restapi_object" "${name}" {
  path                    = "/things"
  data                    = jsonencode({ id = ${id}, value = ${value}, inputs = ${inputs} })
  force_new               = [${generation}]
  ignore_server_additions = ${value} % 2 == 0
  ${more}
}`;

/** The API's own field, which no configuration sets, so that an outside change flows on to dependants. */
const zoneOf = (object: string) => `lookup(${object}.api_data, "zone", "none")`;

const MODULE = `${restapiRequirement()}
${['id', 'value', 'inputs', 'generation'].map((name) => `variable "${name}" {}`).join('\n')}
${objectBlock('this', 'var.id', 'var.value', 'var.inputs', 'var.generation')}
output "zone" { value = ${zoneOf('restapi_object.this')} }`;

const isModule = ({ shape }: Node) => shape.endsWith('module');

function referenceTo(node: Node, engine: Engine): string {
  const { name, shape } = node;
  if (shape === 'file') return `local_file.${name}.id`;
  // OpenTofu takes a key after a dot for an output, and fails.
  const key = engine === 'tofu' ? '["k0"]' : '.k0';
  if (isModule(node)) return shape === 'module' ? `module.${name}.zone` : `module.${name}${key}.zone`;
  return zoneOf(shape === 'single' ? `restapi_object.${name}` : `restapi_object.${name}[0]`);
}

function sourceOf({ name, shape, value, count, generation, needs }: Node, engine: Engine): string {
  const reference = (on: Node) => referenceTo(on, engine);
  const between: string[] = [];
  const inputs = needs.flatMap(({ on, route }) => {
    const link = `${name}_${on.name}`;
    if (route === 'depends_on') return [];
    if (route === 'direct') return reference(on);
    if (route === 'dynamic') return `[for one in [1] : "\${${reference(on)}}-\${one}"][0]`;
    if (route === 'local') between.push(`locals { ${link} = ${reference(on)} }`);
    else between.push(`resource "terraform_data" "${link}" { input = ${reference(on)} }`);
    return route === 'local' ? `local.${link}` : `terraform_data.${link}.input`;
  });
  const waits = needs
    .filter(({ route }) => route === 'depends_on')
    .map(
      ({ on }) =>
        `${isModule(on) ? 'module' : on.shape === 'file' ? 'local_file' : 'restapi_object'}.${on.name}`,
    );
  const [repetition, id] = {
    single: ['', `"${name}"`],
    file: ['', ''],
    module: ['', `"${name}"`],
    counted: [`count = ${count}`, `"${name}-\${count.index}"`],
    'keyed-module': [`for_each = toset([for n in range(${count}) : "k\${n}"])`, `"${name}-\${each.key}"`],
  }[shape] as [string, string];
  const more = `${repetition}\n  depends_on = [${waits.join(', ')}]`;
  if (shape === 'file') {
    const content = `jsonencode([${[value, generation, ...inputs].join(', ')}])`;
    return [
      ...between,
      `resource "local_file" "${name}" {\n  filename = "out/${name}"\n  content = ${content}${more}\n}`,
    ].join('\n');
  }
  const block = shape.endsWith('module')
    ? `module "${name}" {
  source = "./part"
  id = ${id}
  value = ${value}
  inputs = [${inputs.join(', ')}]
  generation = "${generation}"
  ${more}
}`
    : objectBlock(name, id, String(value), `[${inputs.join(', ')}]`, `"${generation}"`, more);
  return [...between, block].join('\n');
}

/** A configuration of restapi objects and files that knows, apart from tfledger, what depends on what. */
export class RandomGraph {
  private nodes: Node[] = [];
  private made = 0;

  constructor(
    private readonly random: Random,
    private readonly engine: Engine,
    size: number,
  ) {
    while (this.made < size) this.add();
  }

  /** The node of an object's address, or of its id in the API. */
  static nodeOf(text: string): string {
    return /\bn\d+/.exec(text)![0];
  }

  get files(): Record<string, string> {
    return {
      'part/main.tf': MODULE,
      'main.tf': this.nodes.map((node) => sourceOf(node, this.engine)).join('\n'),
    };
  }

  /** The names that each node needs directly. */
  get edges(): [string, string][] {
    return this.nodes.flatMap(({ name, needs }) => needs.map(({ on }): [string, string] => [name, on.name]));
  }

  /** Makes one edit, and says which node it is about and, if not all, which of its instances. */
  edit(): { kind: string; node: string; instance?: number } {
    const node = this.random.pick(this.nodes);
    const kind = this.random.pick(['value', 'value', 'replace', 'rewire', 'add', 'remove', 'count']);
    const isNeeded = this.nodes.some(({ needs }) => needs.some(({ on }) => on === node));
    const [other] = this.someNeeds(this.nodes.slice(0, this.nodes.indexOf(node)), 1);
    if (kind === 'add') return { kind, node: this.add().name };
    if (kind === 'count' && (node.shape === 'counted' || node.shape === 'keyed-module')) {
      node.count = node.count === 2 ? 3 : 2;
      return { kind, node: node.name, instance: 2 };
    }
    if (kind === 'remove' && !isNeeded) this.nodes = this.nodes.filter((one) => one !== node);
    else if (kind === 'replace') node.generation++;
    else if (kind === 'rewire' && other && !this.reaches(node, other.on))
      node.needs = [...node.needs.slice(1), other];
    else node.value++;
    return { kind, node: node.name };
  }

  private reaches(from: Node, to: Node): boolean {
    return from.needs.some(({ on }) => on === to || this.reaches(on, to));
  }

  private someNeeds(among: Node[], most: number): Node['needs'] {
    const chosen = new Set(
      among.length > 0 ? Array.from({ length: most }, () => this.random.pick(among)) : [],
    );
    return [...chosen].map((on) => ({ on, route: this.random.pick(ROUTES) }));
  }

  private add(): Node {
    const needs = this.someNeeds(this.nodes, this.random.below(3));
    const node = {
      name: `n${this.made++}`,
      shape: this.random.pick(SHAPES),
      value: this.random.below(2),
      count: 2,
      generation: 0,
      needs,
    };
    this.nodes.push(node);
    return node;
  }
}
