import { readFileSync } from 'node:fs';
import {
  PlanFile,
  readPlan,
  withoutBackendSettings,
  withoutProvisioners,
  withProviderArgument,
} from '#terraform';
import { describeEachEngine, Workspace } from '../support/index.js';

// The engines judge our edits of the JSON syntax, which repeats keys and gives lists for blocks.
const SOURCE = `[{
  "//": "é😀 \\"terraform\\": {",
  "terraform": [[{"b\\u0061ckend": [{"local": {"path": "CANARY}é"}}]}]],
  "resource": {"terraform_data": {"a": {"provisioner": [{"local-exec": {"command": "exit 1"}}], "input": 1}}},
  "resource": {"terraform_data": {"b": {"provisioner": {"local-exec": {"command": "exit 1"}},
    "provisioner": {"local-exec": [{"command": "exit 1"}, {"command": "exit 1"}]}}}},
  "provider": {"restapi": {}}
}, {
  "terraform": {"required_providers": {"restapi": {"source": "hashicorp/restapi"}}},
  "resource": {"restapi_object": {"c": {"path": "/", "data": "{}"}}}
}]`.replaceAll('\n', '\r\n');

describeEachEngine('a configuration that we have edited', (engine) => {
  it('has lost its backend settings and provisioners, and gained an argument', async () => {
    const name = 'main.tf.json';
    const argument = { provider: 'restapi', name: 'uri', value: 'http://127.0.0.1:1/${a}' };
    const completed = withProviderArgument(new Map([[name, SOURCE]]), argument).get(name)!;
    const workspace = new Workspace(engine, { files: { [name]: completed } });
    const planned = async () => {
      await workspace.init('-reconfigure');
      await workspace.run(['plan', '-input=false', '-out=plan']);
      const { resources } = readPlan((await workspace.run(['show', '-json', 'plan'])).stdout);
      return {
        path: PlanFile.open(readFileSync(workspace.path('plan'))).backend.config.path,
        provisioners: Object.fromEntries(
          resources.map(({ address, provisioners }) => [address, provisioners.length]),
        ),
      };
    };
    expect(await planned()).toEqual({
      path: 'CANARY}é',
      provisioners: { 'terraform_data.a': 1, 'terraform_data.b': 3, 'restapi_object.c': 0 },
    });

    workspace.write({ [name]: withoutProvisioners(name, withoutBackendSettings(name, completed)) });
    expect(await planned()).toEqual({
      path: null,
      provisioners: { 'terraform_data.a': 0, 'terraform_data.b': 0, 'restapi_object.c': 0 },
    });
  });
});
