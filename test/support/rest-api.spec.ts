import { describeEachEngine, RestApi, restapiRequirement, Workspace } from './index.js';
import { providerMirrors } from './tools.js';

jest.mock('./tools.js', () => {
  const tools = jest.requireActual('./tools.js');
  return { ...tools, providerMirrors: jest.fn(tools.providerMirrors) };
});

const THING = `
resource "restapi_object" "thing" {
  path = "/things"
  data = jsonencode({ id = "a", token = "s3cret", zones = ["x", "y"] })
}`;

it('names the provider anew once the tools are installed', () => {
  jest.mocked(providerMirrors).mockReturnValueOnce([]).mockReturnValueOnce(['plugins']);
  expect(restapiRequirement()).toContain('Mastercard/restapi');
  expect(restapiRequirement()).toContain('hashicorp/restapi');
});

describeEachEngine('the loopback API under the real restapi provider', (engine) => {
  it('fails, holds, masks and shuffles as scripted', async () => {
    const api = await RestApi.start();
    const files = { 'main.tf': restapiRequirement() + api.provider() + THING };
    const workspace = new Workspace(engine, { files });
    await workspace.init();

    api.fail({ method: 'POST', times: 1 }, 409, 'busy');
    await expect(workspace.apply()).rejects.toThrow(/busy/);
    expect(api.objects.size).toBe(0);

    const hold = api.hold({ method: 'POST', afterEffect: true });
    const applying = workspace.apply();
    await hold.reached;
    expect(api.objects.get('a')).toMatchObject({ token: 's3cret' });
    hold.release();
    await applying;
    expect(api.requestsOf('POST').map((request) => request.status)).toEqual([409, 201]);

    api.mask('token');
    api.shuffle('zones');
    await workspace.apply('-refresh-only');
    const { api_data } = (await workspace.state()).resources[0].instances[0].attributes;
    expect(api_data).toMatchObject({ token: '*****FILTERED*****', zones: '[y x]' });
  });
});
