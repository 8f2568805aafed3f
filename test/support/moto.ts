import { tempDir } from './cleanup.js';
import { type Env, Program } from './process.js';
import { requireTool } from './tools.js';

export interface Moto {
  url: string;
  /** For a workspace: sends the AWS provider here, with keys that open nothing. */
  env: Env;
}

/** Starts moto, which imitates the AWS APIs, on loopback. */
export async function startMoto(): Promise<Moto> {
  const home = tempDir('moto');
  const moto = new Program([requireTool('moto_server')], { cwd: home, env: { HOME: home } });
  const server = moto.spawn(['-H', '127.0.0.1', '-p', '0'], {
    server: true,
    env: { AWS_EC2_METADATA_DISABLED: 'true' },
  });
  const url = (await server.waitForOutput(/Running on (http:\/\/127\.0\.0\.1:\d+)\D/))[1]!;
  return {
    url,
    env: {
      AWS_ENDPOINT_URL: url,
      AWS_ACCESS_KEY_ID: 'fake',
      AWS_SECRET_ACCESS_KEY: 'fake',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
  };
}
