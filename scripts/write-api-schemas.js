// The OpenAPI document describes responses with the same types that the server and the client compile against.
import { mkdirSync, writeFileSync } from 'node:fs';
import { createGenerator } from 'ts-json-schema-generator';

const { definitions } = createGenerator({
  path: 'libs/api/src/*.ts',
  tsconfig: 'tsconfig.json',
  skipTypeCheck: true,
  // Later versions may add fields.
  additionalProperties: true,
}).createSchema('*');

const onTheWire = {
  ExactNumber: { type: 'number', description: 'A number with more digits than a double holds.' },
  JsonValue: { description: 'Any JSON value. Numbers keep all their digits.' },
};

mkdirSync('dist', { recursive: true });
const schemas = JSON.stringify({ ...definitions, ...onTheWire });
writeFileSync('dist/api-schemas.json', schemas.replaceAll('#/definitions/', '#/components/schemas/'));
