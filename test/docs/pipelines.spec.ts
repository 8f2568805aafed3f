// Runs the steps of the manual's pipelines, each job in a new clone.
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';
import {
  describeWithTools,
  HTTP_BACKEND,
  Ledger,
  pathWithCli,
  Program,
  PROJECT_ROOT,
  requireTool,
  RestApi,
  restapiRequirement,
  serveOnLoopback,
  tempDir,
  tempFile,
  Workspace,
  type Env,
} from '../support/index.js';
import { AUDIENCE, OidcIssuer } from '../support/oidc-issuer.js';
import { commitAll, gitIn, runIn, tokensOf, withToken } from '../support/reviews.js';
import { restObject } from '../support/rules-workload.js';

function blocksIn(page: string, heading: string, language: string): string[] {
  const section = readFileSync(join(PROJECT_ROOT, 'docs', page), 'utf8').split(`${heading}\n`)[1]!;
  return [...section.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(
    ([, block]) => block!,
  );
}

const [PROTECT] = blocksIn('deployment.md', '## Pipelines', 'sh');
const [GITHUB, GITLAB] = blocksIn('deployment.md', '## Pipelines', 'yaml');

const shell = (script: string, cwd: string, env: Env) =>
  new Program(['sh', '-ec'], { cwd, env: { PATH: pathWithCli(), ...env } }).attempt([script]);

interface Service {
  readonly variables: Env;
  readonly scripts: Record<'plan' | 'apply', string[]>;
  /** What the service gives a job. */
  envOf(job: 'plan' | 'apply'): Promise<Env>;
  comment(): string;
}

const CLAIMS = {
  github: {
    plan: { repository_id: 74, sub: 'pull' },
    apply: { repository_id: 74, environment: 'production' },
  },
  gitlab: {
    plan: { project_id: 20, sub: 'merge-request' },
    apply: { project_id: 20, ref_type: 'branch', ref: 'main', ref_protected: true },
  },
};

function github(issuer: OidcIssuer): Service {
  const { env, jobs } = parse(GITHUB!);
  const scriptsOf = ({ steps }: any): string[] => steps.flatMap(({ run }: any) => run ?? []);
  const posted = join(tempDir('comment'), 'body');
  const gh = tempFile(
    'gh',
    `#!/bin/sh\n[ "$1 $2 $3 $6" = "pr comment 7 --body-file" ] && cp "$7" ${posted}\n`,
  );
  chmodSync(gh, 0o755);
  return {
    variables: env,
    scripts: { plan: scriptsOf(jobs.plan), apply: scriptsOf(jobs.apply) },
    async envOf(job) {
      issuer.jobClaims = CLAIMS.github[job];
      const PATH = dirname(gh) + delimiter + pathWithCli();
      const names = {
        NUMBER: '7',
        GITHUB_REPOSITORY: 'acme/infra',
        GITHUB_REF_NAME: job === 'plan' ? '7/merge' : 'main',
      };
      return { ...issuer.githubEnv, TFLEDGER_OIDC_AUDIENCE: AUDIENCE, PATH, ...names };
    },
    comment: () => readFileSync(posted, 'utf8'),
  };
}

async function gitlab(issuer: OidcIssuer): Promise<Service> {
  const { variables, plan, apply } = parse(GITLAB!);
  let posted = '';
  const notes = await serveOnLoopback((request, response) => {
    void text(request).then((body) => {
      if (request.url === '/projects/20/merge_requests/7/notes')
        posted = new URLSearchParams(body).get('body')!;
      response.end();
    });
  });
  return {
    variables,
    scripts: { plan: [...plan.script, ...plan.after_script], apply: apply.script },
    envOf: async (job) => ({
      TFLEDGER_TOKEN: await issuer.token(CLAIMS.gitlab[job]),
      CI_COMMIT_REF_NAME: job === 'plan' ? 'feature' : 'main',
      ...{ CI_API_V4_URL: notes.url, CI_MERGE_REQUEST_PROJECT_ID: '20', CI_MERGE_REQUEST_IID: '7' },
    }),
    comment: () => posted,
  };
}

describeWithTools(['actionlint'], 'the GitHub workflow', () => {
  it('passes actionlint', async () => {
    const actionlint = new Program([requireTool('actionlint'), '-'], { cwd: tempDir('workflow') });
    expect(await actionlint.attempt([], { input: GITHUB })).toMatchObject({ code: 0, output: '' });
    expect((await actionlint.attempt([], { input: GITHUB!.replace('runs-on', 'run-on') })).code).toBe(1);
  });
});

describeWithTools(['terraform', 'tofu', 'git', 'curl'], 'the pipeline', () => {
  it.each([
    ['github', github, 'terraform'],
    ['gitlab', gitlab, 'tofu'],
  ] as const)(
    'for %s comments on a change, and applies it once it is approved and merged',
    async (name, start, engine) => {
      const [issuer, api] = [await OidcIssuer.start(), await RestApi.start()];
      const trusted = parse(blocksIn('access.md', '## Identities from CI', 'yaml')[0]!).issuers;
      const issuers = [
        { ...trusted.find((one: any) => one.name === name), issuer: issuer.url, audience: AUDIENCE },
      ];
      const ledger = await Ledger.start({
        TFLEDGER_OIDC_FILE: tempFile('oidc.yaml', JSON.stringify({ issuers })),
      });
      const { reviewer } = await tokensOf(ledger, { reviewer: 'writer' });
      expect(
        await shell(PROTECT!, tempDir('admin'), { ...ledger.cli.env, PATH: pathWithCli() }),
      ).toMatchObject({ code: 0 });

      const origin = new Workspace(engine, {
        files: {
          'backend.tf': HTTP_BACKEND,
          'main.tf': restapiRequirement() + api.provider() + restObject('web', 'port = 443'),
          '.gitignore': '.terraform/\n',
        },
      });
      await origin.init('-backend=false');
      await commitAll(origin.dir);
      const service = await start(issuer);
      async function job(which: 'plan' | 'apply') {
        const clone = tempDir('clone');
        await gitIn(clone).run(['clone', '-q', origin.dir, '.']);
        await gitIn(clone).run(['checkout', '-q', '--detach']);
        const env = {
          ...{ ...origin.env, ...service.variables, PATH: pathWithCli() },
          ...{
            TFLEDGER_URL: ledger.url,
            TFLEDGER_ENGINE: origin.enginePath,
            ...(await service.envOf(which)),
          },
        };
        return shell(service.scripts[which].join('\n'), clone, env);
      }

      expect(await job('plan')).toMatchObject({ code: 0 });
      expect(service.comment()).toMatch(/\+ restapi_object\.web: create[^]*port\\":443/);
      expect(await job('apply')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('No plan of prod/network is approved'),
      });
      await withToken(ledger.cli, reviewer).run([
        'approve',
        /tfledger run (\S+)/.exec(service.comment())![1]!,
      ]);
      await commitAll(origin.dir);
      expect(await job('apply')).toMatchObject({ code: 0 });
      expect([...api.objects.values()]).toEqual([{ id: 'web', port: 443 }]);
    },
  );
});

describeWithTools(['terraform', 'opa'], 'the policy', () => {
  it('approves a create and rejects a delete, and is needed beside a person', async () => {
    const [[policy], [script]] = ['rego', 'sh'].map((kind) =>
      blocksIn('review.md', '### A policy tool', kind),
    ) as [string[], string[]];
    const ledger = await Ledger.start();
    const tokens = await tokensOf(ledger, { opa: 'planner', reviewer: 'writer' });
    const cli = ledger.cliIn(
      ledger.workspace('terraform', 'app', { 'main.tf': 'resource "terraform_data" "a" {}' }),
    );
    await cli.run(['protect', 'app', '--require', 'opa']);
    async function judged(...flags: string[]) {
      const RUN = runIn(await cli.run(['plan', ...flags]));
      const before = await withToken(cli, tokens.reviewer).json(['approve', RUN]);
      expect(before.missing).toEqual(['the approval of opa']);
      const PATH = pathWithCli() + delimiter + dirname(requireTool('opa'));
      await shell(script!, dirname(tempFile('policy.rego', policy!)), {
        ...withToken(ledger.cli, tokens.opa).env,
        PATH,
        RUN,
      });
      return cli.attempt(['apply', '--approved', RUN]);
    }
    expect(await judged()).toMatchObject({ code: 0 });
    expect(await judged('-destroy')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('rejected by opa'),
    });
  });
});
