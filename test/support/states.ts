import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from './cleanup.js';
import { PROJECT_ROOT } from './ledger.js';

export const STATE_FIXTURES = join(PROJECT_ROOT, 'test/fixtures/states');

export function stateFixture(name: string): Buffer {
  return readFileSync(join(STATE_FIXTURES, `${name}.tfstate`));
}

/** A small state with one `test_thing.NAME` for each entry of `things`, laid out as Terraform writes it. */
export function stateOf(serial: number, things: Record<string, object>, lineage = 'lineage-a'): string {
  const resources = Object.entries(things).map(([name, attributes]) => ({
    mode: 'managed',
    type: 'test_thing',
    name,
    provider: 'provider["registry.terraform.io/hashicorp/test"]',
    instances: [{ schema_version: 0, attributes, sensitive_attributes: [] }],
  }));
  const state = { version: 4, terraform_version: '1.15.5', serial, lineage, outputs: {}, resources };
  return `${JSON.stringify(state, null, 2)}\n`;
}

/** The body of a LOCK or UNLOCK. */
export function lockInfo(Operation = 'OperationTypeApply', Who = 'someone@somewhere') {
  const Created = new Date().toISOString();
  return { ID: randomUUID(), Operation, Info: '', Who, Version: '1.15.5', Created, Path: '' };
}

export function tempFile(name: string, content: string | Buffer): string {
  const path = join(tempDir('file'), name);
  writeFileSync(path, content);
  return path;
}
