// A provider of protocol 6 for what no small public one has: write-only attributes, a schema that must be
// asked for in every process, a move between types, errors that quote secrets, a flood of output and a crash.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { Server, ServerCredentials } from '@grpc/grpc-js';
import {
  FIELDS,
  ProtoMessage,
  ProviderSchema,
  Unknown,
  decodeValue,
  encodeValue,
  grpcPath,
  withDiagnostic,
} from '#terraform';

const { of, empty } = ProtoMessage;
const [OPTIONAL, COMPUTED, WRITE_ONLY] = [{ 5: true }, { 6: true }, { 5: true, 11: true }];
const REQUIRED = { 4: true };
const attribute = (name, flags, type = '"string"') => of({ 1: name, 2: type, ...flags });
const schemaOf = (...attributes) => of({ 2: of({ 2: attributes }) });
const MOVES_RESOURCE_STATE = of({ 3: true });

const thingSchema = schemaOf(
  attribute('id', COMPUTED),
  attribute('behaviour', OPTIONAL),
  attribute('anything', OPTIONAL, '"dynamic"'),
  attribute('secret_wo', WRITE_ONLY),
  ...(process.env.ECHO_HAS_SENSITIVE ? [attribute('pin', { ...OPTIONAL, 7: true })] : []),
);
const schema = of({
  1: schemaOf(
    attribute('token', process.env.ECHO_REQUIRES_TOKEN ? REQUIRED : OPTIONAL),
    attribute('journal', OPTIONAL),
  ),
  2: ['echo_thing', 'echo_successor'].map((type) => of({ 1: type, 2: thingSchema })),
  6: MOVES_RESOURCE_STATE,
});
const parsed = new ProviderSchema(6, { schema: schema.encode() });
const thing = (message) => decodeValue(message, parsed.find('resource', 'echo_thing').type);
const fromStored = (rawState) => of({ 1: encodeValue(thing(of({ 2: rawState.bytes(1) }))) });

let schemaWasAsked = false;
let configuration = {};

function apply(request) {
  const fields = FIELDS.ApplyResourceChange.request;
  const planned = thing(request.message(fields.plannedState));
  if (planned === null) return of({ 1: encodeValue(null) });
  const secret = thing(request.message(fields.config)).secret_wo;
  const received = {
    token: configuration.token,
    secret,
    private: request.string(fields.plannedPrivate),
    tls: process.env.PLUGIN_CLIENT_CERT ? true : undefined,
  };
  if (configuration.journal) appendFileSync(configuration.journal, `${JSON.stringify(received)}\n`);

  if (planned.behaviour === 'crash') {
    process.stderr.write('panic: the echo provider was told to\n', () => process.exit(2));
    return undefined;
  }
  if (planned.behaviour === 'chatter')
    process.stderr.write('[INFO] chatter from the provider\n'.repeat(20_000));
  const response = of({ 1: encodeValue({ ...planned, id: 'thing' }), 2: 'private data' });
  const quote = { summary: `Token ${received.token} was used`, detail: `The secret was "${secret}".` };
  const severity = { warn: 'warning', fail: 'error' }[planned.behaviour];
  return severity ? withDiagnostic('ApplyResourceChange', response, { severity, ...quote }) : response;
}

const handlers = {
  GetProviderSchema: () => ((schemaWasAsked = true), schema),
  ValidateProviderConfig: () => empty,
  ValidateResourceConfig: () => empty,
  StopProvider: () => empty,
  ConfigureProvider(request) {
    configuration = decodeValue(request.message(2), parsed.configuration.type);
    const error = { severity: 'error', summary: 'The schema was not asked for first', detail: '' };
    return schemaWasAsked ? empty : withDiagnostic('ConfigureProvider', empty, error);
  },
  UpgradeResourceState: (request) => fromStored(request.message(3)),
  MoveResourceState: (request) => fromStored(request.message(4)),
  ReadResource: (request) => of({ 1: request.bytes(2), 3: request.bytes(3) }),
  PlanResourceChange(request) {
    const proposed = thing(request.message(3));
    return of({
      1: encodeValue({ ...proposed, id: proposed.id ?? new Unknown(), secret_wo: null }),
      3: 'planned',
    });
  },
  ApplyResourceChange: apply,
};

const server = new Server();
function serve(path, handle) {
  const respond = ({ request }, done) => {
    const response = handle(request);
    if (response) done(null, response);
  };
  server.register(path, respond, (message) => message.encode(), ProtoMessage.parse, 'unary');
}
for (const [method, handle] of Object.entries(handlers)) serve(grpcPath(6, method), handle);
serve('/plugin.GRPCController/Shutdown', () => process.exit(0));

/** As providers in other languages do: on a port of the engine's range, and with the engine's certificate. */
async function serveOnPort({ PLUGIN_MIN_PORT, PLUGIN_MAX_PORT, PLUGIN_CLIENT_CERT, ECHO_TRANSPORT }) {
  if (!PLUGIN_CLIENT_CERT && ECHO_TRANSPORT === 'tcp-with-tls-only') process.exit(1);
  const { selfSigned } = await import('../../../dist/libs/recorder/src/tap/providers/self-signed.js');
  const { cert, key } = await selfSigned('localhost');
  const pair = { cert_chain: Buffer.from(cert), private_key: Buffer.from(key) };
  const credentials = PLUGIN_CLIENT_CERT
    ? ServerCredentials.createSsl(Buffer.from(PLUGIN_CLIENT_CERT), [pair], true)
    : ServerCredentials.createInsecure();
  const announced = PLUGIN_CLIENT_CERT ? cert.replace(/-----.*|[=\n]/g, '') : '';
  for (let port = Number(PLUGIN_MIN_PORT); port <= Number(PLUGIN_MAX_PORT); port++) {
    if (await new Promise((done) => server.bindAsync(`127.0.0.1:${port}`, credentials, done))) continue;
    return console.log(`1|6|tcp|127.0.0.1:${port}|grpc|${announced}\r`);
  }
}

if (process.env.ECHO_TRANSPORT) await serveOnPort(process.env);
else {
  const socket = join(process.env.PLUGIN_UNIX_SOCKET_DIR ?? process.env.HOME, `echo${process.pid}`);
  server.bindAsync(`unix:${socket}`, ServerCredentials.createInsecure(), () =>
    console.log(`1|6|unix|${socket}|grpc|`),
  );
}
