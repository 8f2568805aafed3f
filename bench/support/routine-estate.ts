// A state whose runs find nothing, and what those runs add to the log.
import { openEventStore, scanLog } from '#store';
import {
  type Engine,
  type Ledger,
  RestApi,
  restapiRequirement,
  type Workspace,
} from '../../test/support/index.js';
import { settle } from './backend.js';

export const ROUTINE_RESOURCES = 300;
/** What a run that finds nothing may add to the log. */
export const ALLOWANCE_BYTES = 15_000;

/** Each has three resources, of two providers. */
const SERVICES = ROUTINE_RESOURCES / 3;

/** `resized` services differ from the rest. */
const configuration = (resized: number): string => `
resource "random_id" "suffix" {
  count       = ${SERVICES}
  byte_length = 16
  keepers     = { service = "service-\${count.index}" }
}

resource "restapi_object" "network" {
  for_each = { for index in range(${SERVICES}) : "service-\${index}" => index }
  path     = "/networks"
  data = jsonencode({
    id      = "net-\${random_id.suffix[each.value].hex}"
    cidr    = cidrsubnet("10.0.0.0/8", 12, each.value)
    ingress = [for port in [22, 443, 8080] : { port = port, protocol = "tcp", from = ["10.0.0.0/8"] }]
    tags    = { Name = each.key, Environment = "production", Team = "team-\${each.value % 7}" }
  })
}

resource "restapi_object" "server" {
  count = ${SERVICES}
  path  = "/servers"
  data = jsonencode({
    id      = "srv-\${random_id.suffix[count.index].hex}"
    network = restapi_object.network["service-\${count.index}"].id
    image   = "registry.example.com/app@sha256:\${sha256("image-\${count.index}")}"
    size    = count.index < ${resized} ? "large" : "small"
    tags    = { Name = "service-\${count.index}", Environment = "production", Team = "team-\${count.index % 7}" }
  })
}

output "servers" {
  value = restapi_object.server[*].id
}
`;

export const ROUTINE_COMMANDS = { check: ['drift', 'check'], plan: ['plan'] } as const;
export type RoutineCommand = keyof typeof ROUTINE_COMMANDS;

/** The bytes of every record's fields, by the kind of its stream and its type. */
export async function logBytes({ dataDir }: Ledger): Promise<Map<string, number>> {
  const store = await openEventStore({ dataDirectory: dataDir });
  const sizes = new Map<string, number>();
  for await (const { stream, id, type, hash, data } of scanLog(store)) {
    const kind = `${stream.replace(/-.*?(-parts)?$/, '$1')} ${type}`;
    sizes.set(kind, (sizes.get(kind) ?? 0) + id.length + type.length + hash.length + data.length);
  }
  await store.close();
  return sizes;
}

const sum = (sizes: Map<string, number>): number => [...sizes.values()].reduce((a, b) => a + b, 0);

export class RoutineEstate {
  private constructor(
    readonly ledger: Ledger,
    readonly state: string,
    readonly api: RestApi,
    readonly workspace: Workspace,
  ) {}

  /** Applied with the plain engine, so that no run is recorded yet. */
  static async create(ledger: Ledger, engine: Engine): Promise<RoutineEstate> {
    const [api, state] = [await RestApi.start(), `routine-${engine}`];
    const files = { 'providers.tf': restapiRequirement() + api.provider(), 'main.tf': configuration(0) };
    const workspace = ledger.workspace(engine, state, files);
    await workspace.init();
    await workspace.apply();
    await settle(ledger, state);
    return new RoutineEstate(ledger, state, api, workspace);
  }

  async run(words: readonly string[]): Promise<void> {
    await this.ledger.cliIn(this.workspace).run([...words]);
    await settle(this.ledger, this.state);
  }

  /** A recorded apply that changes that many objects. */
  async resize(servers: number): Promise<void> {
    this.workspace.write({ 'main.tf': configuration(servers) });
    await this.run(['apply', '-auto-approve']);
  }

  /** By how many bytes the command makes the whole log grow. */
  async cost(command: RoutineCommand): Promise<number> {
    const before = await logBytes(this.ledger);
    await this.run(ROUTINE_COMMANDS[command]);
    return sum(await logBytes(this.ledger)) - sum(before);
  }
}
