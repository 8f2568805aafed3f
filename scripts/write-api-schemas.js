// The OpenAPI document describes responses with the same types that the server and the client compile against.
import { mkdirSync, writeFileSync } from 'node:fs';
import {
  createFormatter,
  createParser,
  createProgram,
  DEFAULT_CONFIG,
  SchemaGenerator,
  ts,
} from 'ts-json-schema-generator';

const path = 'libs/contract/src/public-types.ts';
// Later versions may add fields.
const config = {
  ...DEFAULT_CONFIG,
  path,
  tsconfig: 'tsconfig.json',
  skipTypeCheck: true,
  additionalProperties: true,
};
const program = createProgram(config);
const checker = program.getTypeChecker();

// The generator's own search takes all of a module when one of its names is re-exported.
const types = checker
  .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(path)))
  .map((symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol))
  .filter((symbol) => symbol.flags & (ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias))
  .map((symbol) => symbol.declarations[0])
  .filter((declaration) => !declaration.typeParameters);
const generator = new SchemaGenerator(
  program,
  createParser(program, config),
  createFormatter(config),
  config,
);
const { definitions } = generator.createSchemaFromNodes(types);

const onTheWire = {
  ExactNumber: { type: 'number', description: 'A number with more digits than a double holds.' },
  JsonValue: { description: 'Any JSON value. Numbers keep all their digits.' },
};

mkdirSync('dist', { recursive: true });
const schemas = JSON.stringify({ ...definitions, ...onTheWire });
writeFileSync('dist/api-schemas.json', schemas.replaceAll('#/definitions/', '#/components/schemas/'));
