import { readFileSync } from 'node:fs';
import type { INestApplication } from '@nestjs/common';
import { SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import {
  REST_OPERATIONS,
  type Fields,
  type FieldSchema,
  type RestOperation,
  type ResultForm,
} from '#contract';
import { packageFile } from '#local';
import { HEALTH_ROUTES } from '../health/health.controller.js';

/** Written by the build from the contract's types, which the client shares. */
const SCHEMAS_FILE = packageFile('dist/api-schemas.json');

const DESCRIPTION = `State names are URL-encoded. Lists are paged with \`cursor\` and \`limit\`. Event streams resume with \`cursor\` or Last-Event-ID.
The engine's backend is \`GET|POST|DELETE|LOCK|UNLOCK /state/<name>\`, with the token as the Basic password.`;

const FILE = { type: 'string', format: 'binary' };

const reference = (type = ''): object => ({ $ref: `#/components/schemas/${type}` });
const content = (mediaType: string, schema: object): object => ({ content: { [mediaType]: { schema } } });

function objectSchema(fields: Fields): object {
  const entries = Object.entries(fields);
  return {
    type: 'object',
    properties: Object.fromEntries(entries.map(([name, field]) => [name, schemaOf(field)])),
    required: entries.filter(([, field]) => !field.optional).map(([name]) => name),
  };
}

/** These are told in words: as schema they would narrow the types that programs have generated from this document. */
function limitsOf({ form, minItems, maxItems, items }: FieldSchema): string[] {
  return [
    ...(form ? [`It must ${form.wording}.`] : []),
    ...(maxItems ? [`From ${minItems ?? 0} to ${maxItems} items.`] : []),
    ...(items?.enum ? [`Each is one of ${items.enum.join(', ')}.`] : []),
  ];
}

function schemaOf(field: FieldSchema): { description?: string } {
  const { optional, takesNull, form, fields, items, minLength, minItems, maxItems, description, ...schema } =
    field;
  if (fields) return objectSchema(fields);
  return {
    ...schema,
    description: [description, ...limitsOf(field)].filter(Boolean).join(' ') || undefined,
    ...(items && { items: schemaOf({ ...items, maxLength: undefined, enum: undefined }) }),
  };
}

function responseOf({ kind, name, mediaType = 'application/json' }: ResultForm): object {
  if (kind === 'nothing') return { 204: { description: 'Done' } };
  const page = {
    type: 'object',
    required: ['items', 'nextCursor'],
    properties: {
      items: { type: 'array', items: reference(name) },
      nextCursor: { type: ['string', 'null'] },
      unread: reference('UnreadStates'),
    },
  };
  const schema = {
    json: reference(name),
    events: reference(name),
    page,
    file: name ? reference(name) : FILE,
  }[kind];
  return {
    '2XX': {
      description: 'Success',
      ...content(kind === 'events' ? 'text/event-stream' : mediaType, schema),
    },
  };
}

function bodyOf({ body, upload }: RestOperation): object | undefined {
  if (body) return content('application/json', objectSchema(body));
  if (upload?.json) return content('application/json', reference(upload.json));
  return upload && content('application/octet-stream', FILE);
}

function describe(operationId: string, tag: string, operation: RestOperation): object {
  const parametersIn = (place: string, fields: Fields = {}): object[] =>
    Object.entries(fields).map(([name, field]) => {
      const { description, ...schema } = schemaOf(field);
      return { name, in: place, required: !field.optional, description, schema };
    });
  const inPath = [...operation.path.matchAll(/:(\w+)/g)].map(([, name = '']): [string, FieldSchema] => [
    name,
    operation.params?.[name] ?? { type: 'string' },
  ]);
  const body = bodyOf(operation);
  return {
    ...{ operationId, tags: [tag], summary: operation.summary },
    parameters: [
      ...parametersIn('path', Object.fromEntries(inPath)),
      ...parametersIn('query', operation.query),
    ],
    requestBody: body && { required: true, ...body },
    responses: {
      ...responseOf(operation.result),
      default: { description: 'An error', ...content('application/problem+json', reference('Problem')) },
    },
  };
}

function buildDocument(): OpenAPIObject {
  const paths: Record<string, Record<string, unknown>> = {};
  for (const [tag, group] of Object.entries({ ...REST_OPERATIONS, health: HEALTH_ROUTES })) {
    for (const [id, operation] of Object.entries(group)) {
      const path = (tag === 'health' ? '' : '/api/v1') + operation.path.replace(/:(\w+)/g, '{$1}');
      paths[path] = { ...paths[path], [operation.method.toLowerCase()]: describe(id, tag, operation) };
    }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'tfledger', version: '1', description: DESCRIPTION },
    security: [{ bearer: [] }],
    paths,
    components: {
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer', bearerFormat: 'token' } },
      schemas: JSON.parse(readFileSync(SCHEMAS_FILE, 'utf8')) as Record<string, object>,
    },
  };
}

/** The document is built on first request, to keep starts quick. */
export function serveOpenApi(app: INestApplication): void {
  SwaggerModule.setup('api/v1/docs', app, buildDocument, {
    jsonDocumentUrl: 'api/v1/openapi.json',
    raw: ['json'],
    customSiteTitle: 'tfledger API',
    // The default sends the document's URL to a public validator.
    swaggerOptions: { validatorUrl: null },
  });
}
