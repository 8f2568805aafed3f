import { objectOf, type Schema, type Surface } from './breaking-changes.js';

const entries = (object: Schema = {}): [string, Schema][] => Object.entries(object);

function contentOf({ content }: Schema): Schema {
  return objectOf(entries(content).map(([mediaType, { schema = {} }]) => [mediaType, schema]));
}

function routeOf({ parameters = [], requestBody, responses }: Schema): Schema {
  const inputs = parameters.map((one: Schema) => [`${one.in} ${one.name}`, one.schema ?? {}, one.required]);
  if (requestBody) inputs.push(['body', contentOf(requestBody), requestBody.required]);
  return {
    type: 'route',
    arguments: objectOf(inputs),
    returns: objectOf(entries(responses).map(([status, response]) => [status, contentOf(response)])),
  };
}

export function surfaceOfOpenApi({ paths, components }: Schema): Surface {
  const routes = entries(paths).flatMap(([path, { parameters: shared = [], ...methods }]) =>
    entries(methods).map(([method, route]): [string, Schema] => [
      `${method} ${path}`,
      // A path's parameters belong to each of its operations, which may override them.
      routeOf({ ...route, parameters: [...shared, ...(route.parameters ?? [])] }),
    ]),
  );
  return { root: objectOf(routes), definitions: components.schemas };
}
