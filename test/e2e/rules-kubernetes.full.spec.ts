import { describeEachEngine, describeWithTools, Ledger } from '../support/index.js';
import { Kubernetes, KUBERNETES_PROGRAMS } from '../support/kubernetes.js';
import { unwrapped } from '../support/rules-workload.js';

const RULES = `resources:
  - type: kubernetes_service_v1
    wait_for:
      fields:
        status[0].load_balancer[0].ingress[0].ip: '^\\d+(\\.\\d+){3}$'
  - type: kubernetes_manifest
    wait_for:
      fields:
        object.metadata.annotations["ready"]: yes
`;

const configuration = (name: string) => `
resource "kubernetes_service_v1" "web" {
  metadata { name = "${name}" }
  spec {
    type = "LoadBalancer"
    port { port = 80 }
  }
  wait_for_load_balancer = false
}
resource "kubernetes_manifest" "settings" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "${name}", namespace = "default" }, data = { a = "b" } }
}
output "seen" {
  value = [
    kubernetes_service_v1.web.status[0].load_balancer[0].ingress[0].ip,
    kubernetes_manifest.settings.object.metadata.annotations["ready"],
  ]
}
`;

const CURES = `resources:
  - { type: kubernetes_service_v1, unordered: { path: 'spec[0].port', key: name } }
  - { type: kubernetes_manifest, write_only: { path: object.data.token, placeholder: masked } }
`;

const curedConfiguration = (name: string) => `
resource "kubernetes_service_v1" "web" {
  metadata { name = "${name}" }
  spec {
    dynamic "port" {
      for_each = { http = 80, https = 443 }
      content {
        name = port.key
        port = port.value
      }
    }
  }
}
resource "kubernetes_manifest" "settings" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "${name}", namespace = "default" }, data = { token = "real" } }
}
`;

describeWithTools(KUBERNETES_PROGRAMS, 'against a real kube-apiserver', () => {
  let ledger: Ledger;
  let cluster: Kubernetes;
  beforeAll(async () => {
    [ledger, cluster] = await Promise.all([Ledger.start(), Kubernetes.start()]);
  });

  describeEachEngine('wait_for', (engine) => {
    it("waits for a Service's address and a manifest's annotation", async () => {
      const workspace = ledger.workspace(engine, engine, {
        'main.tf': cluster.provider() + configuration(engine),
      });
      const cli = ledger.cliIn(workspace);
      const [service, settings] = ['services', 'configmaps'].map(
        (kind) => `/api/v1/namespaces/default/${kind}/${engine}`,
      );

      workspace.write({
        'tfledger.yaml': RULES.replace('status[0].load_balancer[0].ingress[0].ip', 'metadata.0.name'),
      });
      expect(unwrapped((await cli.attempt(['apply', '-auto-approve'])).stderr)).toContain(
        'Write metadata[0].name.',
      );
      workspace.write({ 'tfledger.yaml': RULES.replace('status[0]', 'status') });
      expect(unwrapped((await cli.attempt(['apply', '-auto-approve'])).stderr)).toContain(
        'Write status[0].load_balancer',
      );
      expect(await cluster.get(service!)).toBeUndefined();

      workspace.write({ 'tfledger.yaml': RULES });
      const apply = cli.spawn(['apply', '-auto-approve']);
      await apply.waitForOutput(/web: waiting up to/);
      await apply.waitForOutput(/settings: waiting up to/);
      await cluster.patch(`${service}/status`, {
        status: { loadBalancer: { ingress: [{ ip: '192.0.2.7' }] } },
      });
      await cluster.patch(settings!, { metadata: { annotations: { ready: 'yes' } } });

      expect(await apply.finished).toMatchObject({ code: 0 });
      expect((await workspace.state()).outputs.seen.value).toEqual(['192.0.2.7', 'yes']);
    }, 600_000);
  });

  describeEachEngine('write_only and unordered', (engine) => {
    it('work on nested blocks and on dynamic values, also from history', async () => {
      const name = `cured-${engine}`;
      const workspace = ledger.workspace(engine, name, {
        'main.tf': cluster.provider() + curedConfiguration(name),
        'tfledger.yaml': CURES,
      });
      const cli = ledger.cliIn(workspace);
      const planCode = async (...flags: string[]) =>
        (await cli.attempt(['plan', '-detailed-exitcode', ...flags])).code;
      await cli.run(['apply', '-auto-approve']);

      const ports = [
        { name: 'https', port: 443 },
        { name: 'http', port: 80 },
      ];
      await cluster.patch(`/api/v1/namespaces/default/services/${name}`, { spec: { ports } });
      await cluster.patch(`/api/v1/namespaces/default/configmaps/${name}`, { data: { token: 'masked' } });
      expect(await planCode()).toBe(0);
      expect(await planCode('--no-tap', '-target=kubernetes_service_v1.web')).toBe(2);

      await workspace.apply('-refresh-only', '-target=kubernetes_manifest.settings');
      expect((await ledger.readState(name)).toString()).toContain('masked');
      expect(await planCode()).toBe(0);
      expect(await planCode('--no-tap', '-target=kubernetes_manifest.settings')).toBe(2);
    }, 600_000);
  });
});
