import { changes } from './changes.js';
import { drift, secrets } from './findings.js';
import { runs, states, versions } from './history.js';
import { dependencies, outputs, resources } from './resources.js';
import { modules, providers } from './software.js';
import type { Table } from './table.js';

export const TABLES: readonly Table[] = [
  ...[resources, changes, states, versions, outputs, dependencies],
  ...[runs, providers, modules, drift, secrets],
];
