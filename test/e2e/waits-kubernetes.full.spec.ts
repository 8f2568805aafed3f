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
});
