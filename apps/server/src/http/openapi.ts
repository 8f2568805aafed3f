import { readFileSync } from 'node:fs';
import { applyDecorators, Controller, type INestApplication } from '@nestjs/common';
import {
  ApiBody,
  ApiConsumes,
  ApiOperation,
  ApiResponse,
  ApiTags,
  DocumentBuilder,
  SwaggerModule,
  type OpenAPIObject,
} from '@nestjs/swagger';
import { packageFile } from '#local';

/** Written by the build from the types in libs/api, which the client shares. */
const SCHEMAS_FILE = packageFile('dist/api-schemas.json');

const DESCRIPTION = `State names are URL-encoded. Lists are paged with \`cursor\` and \`limit\`.
The engine's backend is \`GET|POST|DELETE|LOCK|UNLOCK /state/<name>\`, with the token as the Basic password.`;

const FILE = { type: 'string', format: 'binary' } as const;

function reference(type: string): { $ref: string } {
  return { $ref: `#/components/schemas/${type}` };
}

export function ApiController(tag: string): ClassDecorator {
  const problem = { 'application/problem+json': { schema: reference('Problem') } };
  return applyDecorators(
    Controller('api/v1'),
    ApiTags(tag),
    ApiResponse({ status: 'default', description: 'An error', content: problem }),
  );
}

function documented(summary: string, mediaType: string, schema: object): MethodDecorator {
  const response = { status: '2XX', description: 'Success', content: { [mediaType]: { schema } } } as const;
  return applyDecorators(ApiOperation({ summary }), ApiResponse(response));
}

/** `type` is the name of a type in libs/api. */
export function Returns(type: string, summary: string): MethodDecorator {
  return documented(summary, 'application/json', reference(type));
}

export function ReturnsPage(type: string, summary: string): MethodDecorator {
  return documented(summary, 'application/json', {
    type: 'object',
    required: ['items', 'nextCursor'],
    properties: {
      items: { type: 'array', items: reference(type) },
      nextCursor: { type: ['string', 'null'] },
    },
  });
}

export function ReturnsStream(type: string, summary: string): MethodDecorator {
  return documented(summary, 'text/event-stream', reference(type));
}

export function ReturnsFile(summary: string, mediaType = 'application/json'): MethodDecorator {
  return documented(summary, mediaType, FILE);
}

export function TakesFile(): MethodDecorator {
  return applyDecorators(ApiConsumes('application/octet-stream'), ApiBody({ schema: FILE }));
}

export function ReturnsNothing(summary: string): MethodDecorator {
  return applyDecorators(ApiOperation({ summary }), ApiResponse({ status: 204, description: 'Done' }));
}

/** The guard reads path parameters, so handlers do not declare them. */
function declarePathParameters({ paths }: OpenAPIObject): void {
  for (const [path, item] of Object.entries(paths)) {
    const names = [...path.matchAll(/\{(\w+)\}/g)].map(([, name = '']) => name);
    item.parameters = names.map((name) => ({ name, in: 'path', required: true, schema: { type: 'string' } }));
  }
}

function buildDocument(app: INestApplication): OpenAPIObject {
  const base = new DocumentBuilder().setOpenAPIVersion('3.1.0').setTitle('tfledger').setVersion('1');
  const config = base
    .setDescription(DESCRIPTION)
    .addBearerAuth({ type: 'http', bearerFormat: 'token' })
    .addSecurityRequirements('bearer');
  const document = SwaggerModule.createDocument(app, config.build(), {
    operationIdFactory: (_controller, method) => method,
  });
  const schemas = JSON.parse(readFileSync(SCHEMAS_FILE, 'utf8')) as object;
  declarePathParameters(document);
  return {
    ...document,
    components: { ...document.components, schemas: { ...document.components?.schemas, ...schemas } },
  };
}

/** The document is built on first request, to keep starts quick. */
export function serveOpenApi(app: INestApplication): void {
  SwaggerModule.setup('api/v1/docs', app, () => buildDocument(app), {
    jsonDocumentUrl: 'api/v1/openapi.json',
    raw: ['json'],
    customSiteTitle: 'tfledger API',
    // The default sends the document's URL to a public validator.
    swaggerOptions: { validatorUrl: null },
  });
}
