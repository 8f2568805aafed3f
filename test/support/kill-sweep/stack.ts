import { RestApi, restapiRequirement, type ApiRequest } from '../rest-api.js';
import { Workspace, type Engine } from '../workspace.js';

/** What the API holds of an object. `name` is its resource's, and `gen` the generation that last wrote it. */
export interface Thing {
  readonly id: string;
  readonly name: string;
  readonly gen: number;
}

/** A stack after its first generation, from which each killed apply starts. */
export interface Start {
  readonly state: string;
  readonly things: readonly Thing[];
}

const LOOK_ALIKES = 12;
export const IMPORTED: Thing = { id: 'by-hand', name: 'imported', gen: 1 };

/** Made by the provisioner of the resource `provisioned`. */
export const PROVISIONED_FILE = 'provisioned';

/** Made in another directory by the first generation, so the refresh finds it gone. */
export const GONE_FILE = 'gone';

/** What the second generation sends to the API, with the calls that are refused. */
export const MUTATIONS = 40;

const REPLACED = 'force_new = ["gen"]';
const CREATED_FIRST = `${REPLACED}\nlifecycle { create_before_destroy = true }`;

/** The same in every generation. */
const STEADY = 'gen = 1';

function thing(label: string, { name = label, data = 'gen = var.gen', more = '' } = {}): string {
  return `
    resource "restapi_object" "${label}" {
      path                    = "/things"
      data                    = jsonencode({ name = "${name}", ${data} })
      ignore_server_additions = true
      ${more}
    }`;
}

const moved = (from: string, to: string): string =>
  `moved {\n from = restapi_object.${from}\n to = restapi_object.${to}\n}`;

const IN_BOTH = [
  thing('untouched', { data: STEADY }),
  thing('updated'),
  thing('update_refused'),
  thing('replaced', { more: REPLACED }),
  thing('keeps_id', { data: 'gen = var.gen, id = "chosen"', more: REPLACED }),
  thing('tainted', { data: STEADY }),
  thing('first', { more: CREATED_FIRST }),
  thing('has_deposed', { more: CREATED_FIRST }),
  thing('first_create_refused', { more: CREATED_FIRST }),
  thing('first_delete_refused', { more: CREATED_FIRST }),
  `resource "local_file" "gone" {
    filename   = "${GONE_FILE}"
    content    = "the same each time"
    depends_on = [restapi_object.replaced]
  }`,
  'resource "terraform_data" "marker" { triggers_replace = var.gen }',
  `module "child" {
    source    = "./child"
    for_each  = toset(["a"])
    gen       = var.gen
    providers = { restapi = restapi.other }
  }`,
];

const FIRST_ONLY = [
  thing('dropped'),
  thing('delete_refused'),
  thing('was_kept', { name: 'moved_kept', data: STEADY }),
  thing('was_updated', { name: 'moved_updated' }),
  thing('was_first', { name: 'moved_first', more: CREATED_FIRST }),
  thing('pair', { name: '${["moved_out", "left_behind"][count.index]}', data: STEADY, more: 'count = 2' }),
];

const SECOND_ONLY = [
  thing('same', { more: `count = ${LOOK_ALIKES}` }),
  thing('create_refused'),
  thing('provisioned', { more: `provisioner "local-exec" { command = "touch ${PROVISIONED_FILE}" }` }),
  thing('broken', { more: 'provisioner "local-exec" { command = "test -e mended" }' }),
  thing('imported', { data: `${STEADY}, id = "${IMPORTED.id}"` }),
  `import {\n to = restapi_object.imported\n id = "/things/${IMPORTED.id}"\n}`,
  thing('moved_kept', { data: STEADY }),
  thing('moved_updated'),
  thing('moved_first', { more: CREATED_FIRST }),
  thing('moved_out', { data: STEADY }),
  ...['kept', 'updated', 'first'].map((name) => moved(`was_${name}`, `moved_${name}`)),
  moved('pair[0]', 'moved_out'),
];

/** The names that the API has when the second generation is finished. */
export const FINAL_NAMES: readonly string[] = [
  ...[...IN_BOTH, ...SECOND_ONLY].flatMap((block) => /{ name = "(\w+)"/.exec(block)?.[1] ?? []),
  ...Array<string>(LOOK_ALIKES - 1).fill('same'),
  'in_module',
].sort();

export function configuration(api: RestApi, generation: 1 | 2): Record<string, string> {
  const providers = restapiRequirement() + api.provider() + api.provider('alias = "other"');
  const blocks = [...IN_BOTH, ...(generation === 1 ? FIRST_ONLY : SECOND_ONLY)];
  return {
    'main.tf': `${providers}variable "gen" { default = ${generation} }\n${blocks.join('\n')}`,
    'child/main.tf': `${restapiRequirement()}variable "gen" {}\n${thing('in_module', { more: CREATED_FIRST })}`,
  };
}

/** Where the second generation has the objects of this name. Look-alikes have any index. */
export function isAddressOf(name: string, address: string): boolean {
  if (name === 'same') return /^restapi_object\.same\[\d+\]$/.test(address);
  if (name === 'left_behind') return address === 'restapi_object.pair[1]';
  return address === `${name === 'in_module' ? 'module.child["a"].' : ''}restapi_object.${name}`;
}

export function nameIn(api: RestApi, { body, path }: ApiRequest): string {
  return (body ?? api.objects.get(path.split('/').at(-1)!))?.name ?? '';
}

export function isRefused(api: RestApi, request: ApiRequest): boolean {
  const operation = { POST: 'create', PUT: 'update', DELETE: 'delete' }[request.method];
  return nameIn(api, request).endsWith(`${operation}_refused`);
}

const starts = new Map<Engine, Promise<Start>>();

/** Made once for each engine, by the engine alone. It has a deposed and a tainted object. */
export function startFor(engine: Engine): Promise<Start> {
  if (!starts.has(engine)) starts.set(engine, applyFirstGeneration(engine));
  return starts.get(engine)!;
}

async function applyFirstGeneration(engine: Engine): Promise<Start> {
  const api = await RestApi.start();
  const workspace = new Workspace(engine, { files: configuration(api, 1) });
  await workspace.init();
  await workspace.apply('-var=gen=0', '-target=restapi_object.has_deposed');
  api.fail({ method: 'DELETE' }, 400);
  await workspace.attempt(['apply', '-auto-approve']);
  await workspace.run(['taint', 'restapi_object.tainted']);
  return { state: workspace.read('terraform.tfstate'), things: [...api.objects.values()] as Thing[] };
}

/** An API with the first generation's objects, each changed by hand, so that the refresh changes them all. */
export async function driftedApi({ things }: Start): Promise<RestApi> {
  const api = await RestApi.start();
  for (const object of things) api.objects.set(object.id, { ...object, note: 'added by hand' });
  api.objects.set(IMPORTED.id, { ...IMPORTED });
  api.lastId = things.length;
  return api;
}
