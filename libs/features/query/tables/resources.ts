import { getOrAdd, stringifyJson } from '#core';
import { isOutput, outputName, type Placement } from '#features/states';
import { breathing } from '#store';
import { parseAddress, printModulePath, type Address } from '#terraform';
import type { Content } from '../state-view.js';
import { describeColumns, listTable, type Reading, type Table } from './table.js';

/** What the instances of a resource have in common. */
type Resource = Omit<Address, 'key'> & { readonly modulePath: string };
type Objects = Map<string, (readonly [Placement, Resource])[]>;

const LAST_INDEX = /\[\d+\]$/;

function resourceAt(text: string): Resource {
  const { module, mode, type, name } = parseAddress(text);
  return { module, mode, type, name, modulePath: printModulePath(module) };
}

const grouped = new WeakMap<Content, Promise<Objects>>();

async function groupByType({ placements }: Content): Promise<Objects> {
  const [byType, parsed, breathe] = [new Map() as Objects, new Map<string, Resource>(), breathing()];
  for (const placement of placements.filter((one) => !isOutput(one))) {
    const text = placement.address.replace(LAST_INDEX, '');
    const resource = getOrAdd(parsed, text, () => resourceAt(text));
    getOrAdd(byType, resource.type, () => []).push([placement, resource]);
    const pause = breathe();
    if (pause) await pause;
  }
  return byType;
}

export async function objectsByType({ open }: Reading): Promise<Objects> {
  const content = await open();
  return getOrAdd(grouped, content, () => groupByType(content));
}

export const resources: Table = {
  name: 'resources',
  description: 'Each resource instance and data source',
  columns: describeColumns({
    address: ['text', 'Such as module.app.aws_instance.web[0]'],
    module: ['text', 'Such as module.app["eu"]; empty in the root module'],
    mode: ['text', 'managed or data'],
    type: ['text', 'Such as aws_instance'],
    name: ['text', 'Such as web'],
    provider: ['text', 'As the state names it, such as provider["registry.terraform.io/hashicorp/aws"].eu'],
    attributes: ['json', 'Its attributes, with secrets as "(sensitive)"'],
    tainted: ['boolean', 'Whether the next apply replaces it'],
    deposed: ['text', 'The key of an old object that awaits its destruction'],
  }),
  storedIn: 'stored_resources',
  groupIndex: 'resources_by_type',
  definition: `
    CREATE TABLE stored_resources (
      state TEXT, address TEXT, module TEXT, mode TEXT, type TEXT, name TEXT, provider TEXT,
      tainted INTEGER, deposed TEXT, at INTEGER
    );
    CREATE INDEX resources_by_type ON stored_resources (type, state);
    CREATE INDEX resources_by_address ON stored_resources (state, address);
    CREATE VIEW resources AS SELECT state, address, module, mode, type, name, provider,
      stored_value('resources', state, type, at, address) AS attributes, tainted, deposed
    FROM stored_resources`,
  stamp: ({ stamps }) => stamps.content,
  rows: async (view) =>
    [...(await objectsByType(view)).values()].flatMap((objects) =>
      objects.map(
        ([{ address, provider, tainted, deposed = null }, { modulePath, mode, type, name }], at) => [
          address,
          modulePath,
          mode,
          type,
          name,
          provider,
          Number(tainted),
          deposed,
          at,
        ],
      ),
    ),
  groups: async (view) => [...(await objectsByType(view)).keys()],
  async values(view, type) {
    const [content, objects] = [await view.open(), (await objectsByType(view)).get(type) ?? []];
    return content.map(
      objects.map(([placement]) => placement),
      (_object, shown) => stringifyJson(shown()),
    );
  },
};

export const outputs: Table = {
  name: 'outputs',
  description: "Each output of a state's root module",
  columns: describeColumns({
    name: ['text', 'Its name'],
    sensitive: ['boolean', 'Whether it is marked as sensitive'],
    value: ['json', 'Its value, with secrets as "(sensitive)"'],
  }),
  storedIn: 'stored_outputs',
  definition: `
    CREATE TABLE stored_outputs (state TEXT, name TEXT, sensitive INTEGER, at INTEGER);
    CREATE INDEX outputs_by_state ON stored_outputs (state);
    CREATE VIEW outputs AS
    SELECT state, name, sensitive, stored_value('outputs', state, '', at, 'output.' || name) AS value FROM stored_outputs`,
  stamp: ({ stamps }) => stamps.content,
  async rows({ open }) {
    const content = await open();
    const rows = await content.map(content.placements.filter(isOutput), (output) => [
      outputName(output),
      Number(output.sensitivePaths.length > 0),
    ]);
    return rows.map((row, at) => [...row, at]);
  },
  // Every statement's text has this one's name in it, so it is made with the rows.
  groups: () => Promise.resolve(['']),
  async values({ open }) {
    const content = await open();
    return content.map(content.placements.filter(isOutput), (_output, shown) => stringifyJson(shown().value));
  },
};

export const dependencies = listTable({
  name: 'dependencies',
  description: 'What each object depends on, directly or not, as the state records it',
  columns: {
    address: ['text', 'The object'],
    dependency: ['text', 'A resource in the same state, without module or instance keys'],
  },
  stamp: ({ stamps }) => stamps.content,
  async items({ open }) {
    const content = await open();
    const current = content.placements.filter((one) => !isOutput(one) && one.deposed === undefined);
    const lists = await content.map(current, ({ address, dependencies }) =>
      dependencies.map((dependency) => ({ address, dependency })),
    );
    return lists.flat();
  },
});
